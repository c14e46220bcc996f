family: my_pool_window
op: pool
source: pool_window.hip
archs: ["*"]

params:
  VEC: [1, 2, 4, 8, 16]   # channels in one thread
  THREADS: [128, 256, 512]

supports: VEC == 1 || layout == nhwc && c % VEC == 0 && VEC * in_bytes <= min(align, 16)

block: THREADS
grid: min(ceil_div(n * c / VEC * out_size, THREADS), 4194304)
