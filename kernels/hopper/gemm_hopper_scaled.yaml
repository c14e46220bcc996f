family: gemm_hopper_scaled
extends: [common/gemm.yaml, common/block_scales.yaml]

# As for gemm_hopper.
params:
  BM: [64, 128, 192, 256]
  BN: [64, 96, 128, 160, 192]
  KS: [1, 2]
  CM: [1, 2]
  CN: [1, 2]
  SPLIT: {values: [1], default: 1}
  KIB: {values: [227], default: 227}
  BUFFERS: [1, 2]
  STREAMK: {values: [0, 1], default: 0}
  AHEAD: {values: [0, 1], default: 0}
  PREFETCH: {values: [48], default: 48}

let:
  stream_k: STREAMK

valid:
  - BM <= 128 || BN == 128
  - "KS == (BM + BN <= (AHEAD ? 256 : 224) ? 2 : 1)"
  - peers <= 2
  - BUFFERS == 2 || BM <= 128 && BN % 64 == 0 && peers == 1 && !STREAMK

worth_trying:
  - BUFFERS == 2 || !out_aligned
  - rows > 64 || BM == 64 && (!out_aligned || columns % 8 != 0 || !out_row_major)
  - down * CM * BM < rows * 5 / 4 + 64
  - one_wave || sums >= 16384
  - one_wave || peers == 2 || BUFFERS == 1
  - "!STREAMK || k >= 16 * line && 4 * tiles >= cu_count && busy_share < 93 && sums >= 16384"
  - STREAMK || busy_share >= 60 || BM == 64 && BN == 64 || BUFFERS == 1
