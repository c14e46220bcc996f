family: pool_backward_patch
op: pool_backward
source: pool_backward_patch.hip

params:
  WINDOW: [2, 3, 5]   # these three are the problem's, on both axes
  STEP: [1, 2]
  PAD: [0, 1, 2]
  ROWS: [1, 2, 4, 8]  # of the input, in one thread
  VEC: [1, 2, 4, 8]   # elements along memory in one thread

let:
  patch_columns: "layout == nhwc ? STEP : VEC"
  planes: "n * c / (layout == nhwc ? VEC : 1)"
  threads: planes * ceil_div(size[0], ROWS) * ceil_div(size[1], patch_columns)

valid:
  - 2 * PAD < WINDOW
  - ROWS % STEP == 0
  - ROWS * STEP * VEC <= 64
  - (ROWS + WINDOW) * WINDOW * VEC <= 256 * STEP

supports:
  - spatial_axes == 2
  - window[0] == WINDOW && window[1] == WINDOW
  - stride[0] == STEP && stride[1] == STEP
  - pad[0] == PAD && pad[1] == PAD
  - dilation == 1
  - VEC * in_bytes <= 16
  - layout == nhwc || VEC % STEP == 0
  - layout == nchw || c % VEC == 0 && VEC * in_bytes <= align
  - layout == nchw || mode == avg || min(VEC * 4, 16) <= align
  - max(size, out_size) * c < 2147483648
  - threads < 2000000000

block: 256
grid: ceil_div(threads, 256)
