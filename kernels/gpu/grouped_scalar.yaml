family: grouped_scalar
op: grouped_gemm
source: grouped_scalar.hip
extends: [../common/any_routing.yaml, ../common/any_quantization.yaml]

params:
  BM: [16, 64]   # a workgroup's tile of one group's output
  BN: [64]
  BK: [16]

tile: [BM, BN]

worth_trying:
  - BM == 16 || rows > 16
  - BM == 64 || rows <= 64

block: 256
grid: min((most_rows / BM + groups) * ceil_div(n, BN), 1048576)
