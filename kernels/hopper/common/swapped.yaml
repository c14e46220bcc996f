# The tiles of a product that is computed as its transpose, so that a layer's tokens lie along
# wgmma's n, which comes in steps of 8.
extends: gemm.yaml

params:
  BM: [64, 128, 192, 256]   # columns of the output
  BN: [8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128,   # rows: the tokens
       136, 144, 152, 160, 168, 176, 184, 192, 200, 208, 216, 224, 232, 240, 248, 256]
  KS: [1, 2]
  KIB: [113, 227]
  BUFFERS: [0, 2]
  SPLIT: [1, 2, 3, 4, 8]
  CM: [1, 2, 4]
  CN: [1, 2]
  STREAMK: {values: [0, 1], default: 0}
  PREFETCH: {values: [48], default: 48}
  SWAP: {values: [1], default: 1}

let:
  swapped: 1
  stream_k: STREAMK
  token_step: 8
  most_tokens: "BM == 192 ? 192 : 128"   # that fit beside over 128 columns
  most_rows: 2048
  shallow_from: 1000   # BM + BN from which slots of one line are offered too
  usual_ks: "BM + BN <= (KIB == 227 ? 224 : 144) ? 2 : 1"
  token_tiles: across * CN
  large_tile: "BM == 256 ? BN >= 104 : BM > 64 && BN >= 136 && BN <= 208"

valid:
  - BM <= 128 || BN >= 48 && BN <= most_tokens
  - KS == usual_ks || KS == 1 && BM + BN >= shallow_from && KIB == 227
  - KIB == 227 || is_split && BM <= 128 && BN <= 64
  - "is_split ? BM <= 128 && (SPLIT > 1 || KIB == 113) && (SPLIT < 8 || BN <= 128) : SPLIT == 1"
  - CM == 1 || BM > 64 && BN >= 48 && (!is_split || SPLIT == 2 && KIB == 227)
  - CN == 1 || CM == 1 && BN >= 48 && !is_split
  - CM < 4 || !is_split && BN >= 72
  - "!STREAMK || !is_split && CM < 4"

worth_trying:
  - rows <= most_rows
  - (BN - token_step) * token_tiles < rows   # no narrower tile would do
  - "token_tiles == 1 || BN >= (BM == 256 || SPLIT > 1 || !one_wave ? 72 : 48)"

  # Tiles of the same weights should share them.
  - is_split || CN > 1 || token_tiles % 2 == 1 || CM > 1 && sums >= 18432
  - is_split || peers > 1 || token_tiles == 1 || one_wave
  - CM < 4 || tiles <= cu_count * 10 / 11   # clusters of four leave some SMs out

  - "!is_split || one_wave && (busy_share >= 55 || finest_split)"
  - "!is_split || token_tiles == 1 || sums >= 16384 || columns <= 1024 && BM == 64 && SPLIT >= 4"

  - "is_split || STREAMK || !one_wave || busy_share >= (token_tiles <= 2 ? 55 : 70)"
  - "STREAMK || one_wave || (token_tiles == 1 && BM <= 128 ? busy_share >= 70 : sums >= 18432 && busy_share >= 88)"

  - "!STREAMK || k >= 16 * line && 4 * tiles >= cu_count && busy_share < 93"
  - "!STREAMK || (2 * tiles <= cu_count ? BM <= 128 : large_tile || token_tiles == 1 && BM <= 128)"
