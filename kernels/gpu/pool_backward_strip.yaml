family: pool_backward_strip
op: pool_backward
source: pool_backward_strip.hip

params:
  WINDOW: [2, 3, 5]        # these two are the problem's, on both axes
  PAD: [0, 1, 2]
  ROWS: [2, 4, 7, 8, 14]   # of the input, in one thread
  COLUMNS: [1, 2, 4]       # the same, in NHWC
  VEC: [1, 2, 4, 8]        # elements along memory in one thread

let:
  threads: n * c * ceil_div(size[0], ROWS) * ceil_div(size[1], COLUMNS) / VEC
  # The windows that wait in a thread's registers.
  held: "(ROWS + WINDOW - 1) * (layout == nhwc ? (COLUMNS + WINDOW - 1) * VEC * in_bytes : VEC * in_bytes + 4 * (WINDOW - 1))"

valid:
  - 2 * PAD < WINDOW
  - COLUMNS * VEC <= 16

supports:
  - mode == avg
  - spatial_axes == 2
  - window[0] == WINDOW && window[1] == WINDOW
  - stride == 1
  - pad[0] == PAD && pad[1] == PAD
  - dilation == 1
  - VEC * max(in_bytes, out_bytes) <= min(align, 16) || VEC == 1
  - layout == nchw || c % VEC == 0
  - layout == nhwc || COLUMNS == 1
  - layout == nhwc || VEC == 1 || size[1] % VEC == 0 && out_size_1 == size[1]
  - held <= 448
  - max(size, out_size) * c < 2147483648
  - out_size_1 * c * in_bytes < 2147483648
  - threads < 2000000000

block: 256
grid: ceil_div(threads, 256)
