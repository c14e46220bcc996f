family: pool_global
op: pool
source: pool_global.hip
archs: ["*"]

params:
  VEC: [1, 4, 8]              # elements in one load
  PARTS: [2, 4, 8, 32, 256]   # threads that share a plane

supports:
  - is_global
  - n * c < 2147483648
  - layout == nchw || c % VEC == 0
  - VEC == 1 || VEC * in_bytes <= min(align, 16)

worth_trying:
  - PARTS <= 2 * size + 2

block: 256
grid: "ceil_div(n * c / (layout == nhwc ? VEC : 1), 256 / PARTS)"
