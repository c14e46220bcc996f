# GEMM in tiles whose sides are powers of two, with every technique of the main loop.
family: gemm_cdna
extends: common/gemm.yaml

params:
  BM: [16, 32, 64, 128, 256]
  BN: [64, 128, 256]
  KB: [64, 128, 256]
  WM: [1, 2, 4]
  WN: [2, 4]
  MFMA: [16, 32]
  STAGES: [1, 2, 3, 4]
  LOAD: [0, 1, 2]
  SWIZZLE: [0, 1]
  PINGPONG: [0, 1]
  XCDS: [1, 6, 8]
  SPLIT: [1, 4, 16]

let:
  thin: BM <= 32 && WM == 1 && WN == 4 && BN <= 128 && KB >= 128 && min(BM, wave_n) >= MFMA
  eight_waves: min(BM, BN) >= 128 && waves == 8 && (WM == 4) == (BM > BN)
  square: BM >= 64 && KB <= 128 && max(BM, BN) <= 2 * min(BM, BN) && (WM == 2 && WN == 2 || eight_waves)
  large: BM * BN >= 16384
  # A lane's registers for a whole tile's operands, and for the loads that wait in registers.
  tile_registers: "(wave_m + wave_n + (LOAD == 2 ? 0 : (BM + BN) / waves)) * KB / 256"
  # Without room for two slots, the largest tile is worth its very tight fit.
  deepest: BM * BN == 65536 && single_slot && SWIZZLE && MFMA == 16 && 2 * ring > shared_limit
  operands_fit: "tile_registers <= (waves == 4 ? 160 : 96) || deepest"
  # Four waves would each have 256 sums of the largest tile, which compilers shuffle and spill.
  sums_fit: BM * BN < 65536 || registers_are_pooled && waves == 8
  single_slot: STAGES == 1 && LOAD == 1 && !PINGPONG
  # The late waves of a ping-pong await a direct load only after the early ones have moved on.
  fewest_slots: "PINGPONG && LOAD == 2 ? 3 : 2"
  deep_ring: STAGES > fewest_slots && LOAD == 2 && square && MFMA == 16

valid:
  - thin || square
  - operands_fit
  - sums_fit
  - STAGES == fewest_slots || single_slot || deep_ring
  - PINGPONG == 0 || waves == 8
  - SWIZZLE || LOAD == 1
  - LOAD > 0 || !large
  - XCDS == 1 || large && SWIZZLE
  - SPLIT == 1 || LOAD == 1 && SWIZZLE && KB >= 128 && waves == 4 && max(BM, BN) <= 128
