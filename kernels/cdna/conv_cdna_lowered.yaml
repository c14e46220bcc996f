family: conv_cdna_lowered
archs: [gfx908, gfx90a, gfx942, gfx950]
extends: ../gpu/common/conv_lowered.yaml

# common/tiles.yaml explains the others.
params:
  BM: [64, 128, 256]
  BN: [64, 128]
  KB: [64, 128]
  WM: [2, 4]
  WN: [2]
  MFMA: [16, 32]
  STAGES: [1, 2]
  PINGPONG: [0, 1]
  XCDS: [1, 6, 8]
  FILL: [0, 2]

valid:
  - (WM == 4) == (BM == 256)
  - PINGPONG == 0 || WM == 4 && STAGES == 2
  - XCDS == 1 || BM >= 128 && (cu_count == 38 * XCDS || cu_count == 32 * XCDS)
  - KB == 128 || STAGES == 2
  - FILL == 0 || XCDS == 1 && KB == 128 && BM <= 128

supports:
  - dtype != f64 || MFMA == 16 && BM * BN <= 8192

worth_trying:
  - XCDS == 1 || tiles > XCDS
