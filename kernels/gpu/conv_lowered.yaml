family: conv_lowered
archs: [gfx908, gfx90a, gfx942, gfx950, "gfx110[0-3]", "gfx115[0-3]", "gfx120[01]", "sm_8?", sm_90, "sm_1??"]
extends: [common/conv_lowered.yaml, ../common/conv_on_hopper.yaml]

params:
  BM: [32, 64, 128]
  BN: [32, 64, 128]
  KB: [64, 128]
  WM: [1, 2, 4]
  WN: [1, 2, 4]
  STAGES: [2, 3]
  FILL: [0, 2]

valid:
  - "WM == (BM == 32 ? 1 : BN == 32 ? 4 : 2)"
  - "WM * WN == (!sm && wave_size == 32 && BM * BN == 16384 ? 8 : 4)"   # or RDNA would spill
  - min(BM, BN) > 32 || max(BM, BN) == 128 && KB == 64   # for bundles of small groups
  - "STAGES == (sm >= 80 ? 3 : 2)"   # elsewhere a copy waits in registers
  - sm || BM * BN < 16384 || KB == 64

worth_trying:
  # There Hopper's own family is much faster, unless its tiles are mostly padding.
  - min(BM, BN) == 32 && groups > 1 || !hopper_lowers
