family: grouped_scalar
op: grouped_gemm
source: grouped_scalar.hip
extends: [../common/any_routing.yaml, ../common/any_quantization.yaml]

params:
  BM: [16, 64]   # a workgroup's tile of one group's output
  BN: [64]
  BK: [16]

let:
  # There other families are much faster, and this one would be most of the run.
  left_to_matrix_cores: on_matrix_cores && !is_quantized && local_rows * n > 4000000000 / k

tile: [BM, BN]

worth_trying:
  - "!left_to_matrix_cores"
  - BM == 16 || rows > 16
  - BM == 64 || rows <= 64

block: 256
grid: min((most_rows / BM + groups) * ceil_div(n, BN), 1048576)
