family: pool_backward_window
op: pool_backward
source: pool_backward_window.hip

params:
  VEC: [1, 2, 4, 8]   # channels in one thread

supports:
  - VEC == 1 || layout == nhwc
  - c % VEC == 0
  - VEC == 1 || VEC * in_bytes <= min(align, 16)
  - VEC == 1 || mode == avg || min(VEC * 4, 16) <= align

block: 256
grid: min(ceil_div(n * c / VEC * size, 256), 4194304)
