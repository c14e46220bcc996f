family: gemm_hopper_direct
op: gemm
source: gemm_hopper_direct.hip
extends: common/four_bits.yaml
archs: [sm_90]
handles: [epilogue]

params:
  BM: [16, 32]        # columns of the output
  BN: [8, 16]         # tokens
  WARPS: [4, 8, 16]
  STEPS: [1, 2]       # of 128 positions, that a warp loads at once
  EARLY: [0, 1]       # the next launch may start before the main loop, and not after it
  PREFETCH: {values: [2], default: 2}   # such loads of each warp, into L2, while the launch ahead is ending

let:
  tiles: n / BM * batch

tile: [BN, BM]

valid:
  - BM * STEPS == 32
  - BN == 8 || BM == 32

supports:
  - m <= BN
  - a_row_major && align >= 16 && lda % 8 == 0 && (batch == 1 || stride_a % 8 == 0)
  - ldb % 32 == 0 && (batch == 1 || stride_b % 32 == 0)
  - k % 32 == 0 && k < 2000000000 && n % BM == 0
  - b_block_k == 16 || b_block_k % 32 == 0
  - batch < 65536

worth_trying:
  - m > BN - 8
  - BM == 32 || m <= 4 || tiles <= 2 * cu_count
  - WARPS == 4 || k >= WARPS * STEPS * 64
  - WARPS == 16 || tiles * WARPS >= 4 * cu_count || k < WARPS * STEPS * 128

overlaps: 1
block: 32 * WARPS
grid: [n / BM, batch]
