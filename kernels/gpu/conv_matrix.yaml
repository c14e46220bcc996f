family: conv_matrix
extends: [matrix.yaml, common/conv_fallback.yaml]

let:
  # Light tiles can still win on a shallow forward layer, which is bound by memory.
  is_shallow: direction == fwd && load_bytes == 16 && groups == 1 && depth <= 1024
  few: >-
    modest && BM >= 64 && STAGES <= 3 &&
    (is_shallow ? SPLIT == 1 : BM * BN == 4096 && SPLIT == (direction == bwd_weight && depth > 8192 ? 64 : 1))
