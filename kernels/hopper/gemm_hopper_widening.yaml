# 4-bit weights with 16-bit activations; see widening_step.h.
family: gemm_hopper_widening
extends: [common/four_bits.yaml, common/gemm.yaml]

params:
  BM: [64, 128, 192, 256]   # columns of the output
  BN: [8, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256]   # tokens
  KS: [1, 2, 4]
  KIB: [113, 227]
  BUFFERS: [0, 2]
  SPLIT: [1, 2, 3, 4, 8]
  CM: [1, 2]
  CN: {values: [1], default: 1}
  STREAMK: {values: [0, 1], default: 0}
  PREFETCH: {values: [48], default: 48}
  SWAP: {values: [1], default: 1}

let:
  swapped: 1
  stream_k: STREAMK
  producer_threads: 64
  b_box_bytes: min(32 * KS, 128)
  b_element_bytes: 1
  b_per_element: 2
  a_aligned: align >= 16 && lda % 8 == 0 && (a_copies == 1 || stride_a % 8 == 0)
  b_aligned: ldb % 32 == 0 && (b_copies == 1 || stride_b % 32 == 0)

valid:
  - "BM <= 128 || BN <= (BM == 192 ? 160 : 128)"
  - "KS == (BN <= (KIB == 227 ? 32 : 16) ? 4 : BN <= 128 ? 2 : 1)"
  - KIB == 227 || is_split && BM <= 128 && BN <= 64
  - lane_sums + 64 <= registers || BUFFERS && BN > 128
  - "is_split ? (SPLIT > 1 || KIB == 113) && (SPLIT <= 4 || BN <= 64) : SPLIT == 1"
  - CM == 1 || !is_split && BM > 64 && BN >= 112
  - "!STREAMK || !is_split"

supports:
  - layout == rcr
  - a_aligned && b_aligned
  - k % 32 == 0 && n % 16 == 0
  - b_block_k % (KS * line) == 0 || KS * line % b_block_k == 0

worth_trying:
  - "(BN - (BN <= 32 ? 8 : 16)) * across < rows"   # no narrower tile would do
  - "across == 1 || BN >= (one_wave ? 64 : BM == 256 ? 96 : 144)"
  - "!is_split || tiles <= 227 / KIB * cu_count && (tiles >= cu_count * 6 / 10 || finest_split)"
  - "!is_split || across == 1 || sums >= 12288 || columns <= 2048 && BM == 64 && BN == 64"
  - "!is_split || SPLIT != 3 || BM <= 128"
  - is_split || STREAMK || busy_share >= 70
  - is_split || BM > 64 || one_wave && BN > 32
  - "!STREAMK || k >= 32 * line && 4 * tiles >= cu_count && busy_share < 93"
  - "CM == 2 ? across > 1 && !one_wave && BM < 256 : across == 1 || one_wave || BM == 256"
  - "!STREAMK || !one_wave || busy_share <= 80"
  - across == 1 || one_wave || BM != 192
