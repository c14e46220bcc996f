family: pool_strip
op: pool
source: pool_strip.hip
archs: ["*"]

params:
  WINDOW: [2, 3, 5]           # these three are the problem's, on both axes
  STEP: [1, 2]
  PAD: [0, 1, 2]
  ROWS: [1, 2, 4, 7, 8, 14]   # outputs in one thread, down and along memory
  VEC: [1, 2, 4, 8]

let:
  threads: n * c * ceil_div(out_size_0, ROWS) * out_size_1 / VEC

valid:
  - 2 * PAD < WINDOW
  - (ROWS - 1) * STEP + WINDOW <= 96 / VEC

supports:
  - spatial_axes == 2
  - window[0] == WINDOW && window[1] == WINDOW
  - stride[0] == STEP && stride[1] == STEP
  - pad[0] == PAD && pad[1] == PAD
  - dilation == 1
  - VEC * in_bytes <= 16
  - layout == nchw || c % VEC == 0 && VEC * in_bytes <= align
  - layout == nhwc || VEC == 1 || out_size_1 % VEC == 0 && out_size_1 * STEP == size[1]
  - layout == nhwc || VEC == 1 || min(VEC * STEP * in_bytes, 16) <= align
  - size * c < 2147483648
  - threads < 2000000000

block: 256
grid: ceil_div(threads, 256)
