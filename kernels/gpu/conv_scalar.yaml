family: conv_scalar
extends: [scalar.yaml, common/conv_fallback.yaml]

let:
  few: BM == 32 && BN == 32 && SPLIT == 1
