family: pool_backward_global
op: pool_backward
source: pool_backward_global.hip

params:
  VEC: [4, 8, 16]   # elements along memory in one store
  RUNS: [1, 4]      # stores in one thread

supports:
  - is_global
  - VEC * out_bytes <= 16
  - layout == nhwc || size >= VEC
  - layout == nchw || c % VEC == 0 && min(VEC * in_bytes, 16) <= align
  - layout == nchw || mode == avg || 16 <= align
  - n * c * size < 2000000000

block: 256
grid: ceil_div(n * c * size, 256 * VEC * RUNS)
