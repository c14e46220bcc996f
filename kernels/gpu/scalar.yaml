family: scalar
op: [gemm, contraction]   # and conv_scalar.yaml
source: scalar.hip
extends: [../common/split_k.yaml, ../common/any_quantization.yaml]

params:
  BM: [16, 32, 64, 128]   # a workgroup's tile of the output
  BN: [32, 64, 128]
  BK: [8, 16, 32]
  SPLIT: [1, 8, 64]       # slices of k

let:
  tiles: ceil_div(rows, BM) * ceil_div(columns, BN) * products
  threads: 256
  workgroups: min(tiles * SPLIT, 1048576)
  terms: products * rows * columns * depth
  # There other families are much faster, and this one would be most of the run.
  left_to_fma: sm && dtype == f32 && !is_quantized && products < 65536 && terms >= 100000000000
  left_to_matrix_cores: >-
    on_matrix_cores && !is_quantized && products < 65536 &&
    (terms > 4000000000 || sm == 90 && max(rows, columns) * depth > 8000000)

tile: [BM, BN]

valid:
  - max(BM, BN) <= 4 * min(BM, BN)
  - "min(BM, BN) >= 64 ? BK <= 16 : BK == 32"
  - SPLIT == 1 || BM == BN && BK >= 16 && BM <= 64

supports:
  - BM * BN * sum_bytes <= 65536
  - SPLIT == 1 || depth >= 2 * SPLIT * BK

worth_trying:
  - "!left_to_matrix_cores"
  - "!left_to_fma"
  - "!is_quantized || terms <= 4000000000 || BM == 64 && BN == 64 && BK == 16"
  - min(BM, BN) >= 64 || min(rows, columns) <= 1024
  - SPLIT == 1 || tiles * SPLIT <= 8 * cu_count
