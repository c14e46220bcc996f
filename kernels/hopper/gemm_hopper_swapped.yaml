# Computes the transpose, so that a layer's tokens lie along wgmma's n, which comes in steps of 8.
family: gemm_hopper_swapped
extends: common/gemm.yaml

params:
  BM: [64, 128, 192, 256]   # columns of the output
  BN: [8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128,   # rows: the tokens
       136, 144, 152, 160, 168, 176, 184, 192, 200, 208, 216, 224, 232, 240, 248, 256]
  KS: [1, 2, 4]
  CM: [1, 2]
  CN: [1, 2]
  SPLIT: [1, 2, 3, 4, 8]
  KIB: [113, 227]
  BUFFERS: [0, 2]
  STREAMK: {values: [0, 1], default: 0}
  PREFETCH: {values: [0, 1], default: 1}
  SWAP: {values: [1], default: 1}

let:
  swapped: 1
  stream_k: STREAMK
  lane_sums: sums / 128 / warp_groups
  registers: "BM == 64 ? (KIB == 227 ? 255 : 168) : BM == 192 ? 128 : BUFFERS ? 232 : KIB == 113 ? 96 : 168"
  token_tiles: across * CN

valid:
  - lane_sums + 32 <= registers && lane_sums <= 128
  - "KS == (BM + BN <= (KIB == 227 ? 224 : 144) ? 2 : 1) || KS == 4 && BM + BN <= 96 && KIB == 227"
  - "BUFFERS ? SPLIT == 1 && KIB == 227 : !STREAMK"
  - KIB == 227 || BM <= 128 && BN <= 128
  - peers == 1 || BN >= 48 && SPLIT <= 2
  - peers <= 2 || BUFFERS && !STREAMK && sums <= 16384
  - BUFFERS || SPLIT > 1 || KIB == 113
  - BUFFERS || CN == 1 || SPLIT == 2 && KIB == 227
  - SPLIT < 8 || BM <= 128 && BN <= 128
  - BM <= 128 || BN >= 48
  - PREFETCH || BN == 8 || BN == 152 && BM == 128 || BN == 80 && BM == 64

supports:
  - dtype != f8 || 2 * lane_sums + 40 <= registers

worth_trying:
  - rows <= 1536
  - (BN - 8) * token_tiles < rows
  - token_tiles == 1 || BN >= 72 || BN >= 32 && tiles <= cu_count && SPLIT == 1
  - CN == 1 || rows > BN
  - "tiles <= (KIB == 113 ? 2 : 1) * cu_count || BUFFERS && (token_tiles == 1 || sums >= 18432)"
  - "2 * tiles > cu_count || STREAMK && 5 * tiles > cu_count || BM == 64 && (SPLIT == 8 || SPLIT == 4)"
  - "STREAMK ? idle_share >= 12 && k >= 16 * line : tiles < cu_count || idle_share * cu_count < 40 * tiles"
  - rows <= 128 || peers > 1 || SPLIT > 1 || token_tiles % 2 == 1 && tiles <= cu_count
