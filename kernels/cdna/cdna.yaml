# The CDNA main loop for operations whose factors are gathered.
family: cdna
op: [conv, contraction]
extends: common/tiles.yaml

params:
  BM: [64, 128, 256]
  BN: [64, 128]
  KB: [64, 128]
  WM: [2, 4]
  WN: [2]
  MFMA: [16, 32]
  STAGES: [1, 2]
  LOAD: [0]
  SWIZZLE: [1]
  PINGPONG: [0, 1]
  XCDS: [1, 6, 8]
  SPLIT: [1, 8, 64]

valid:
  - (WM == 4) == (BM == 256)
  - PINGPONG == 0 || waves == 8 && STAGES == 2
  - XCDS == 1 || BM >= 128
  - SPLIT == 1 || XCDS == 1 && KB == 128 && STAGES == 1 && BM == BN

supports:
  - dtype != f64 || BM * BN <= 16384
