family: conv_direct
op: conv
source: conv_direct.hip
archs: ["*"]
handles: [epilogue]

params:
  GROUPS: [1, 2, 4, 8]       # in one thread
  ROWS: [1, 2, 4, 8]         # pixels in one thread
  SPLIT: [1, 32, 512]        # slices of k

let:
  threads: products / GROUPS * ceil_div(product_m, ROWS) * product_n * SPLIT

valid: GROUPS * ROWS <= 32 && (SPLIT == 1 || ROWS == 1)

supports: >-
  group_c <= 4 && group_k <= 4 && ROWS <= product_m && threads < 2147483648 &&
  (SPLIT == 1 || direction == bwd_weight && depth >= 2 * SPLIT) &&
  (GROUPS == 1 || layout == nhwc && c == groups && k == groups && groups % GROUPS == 0 &&
   GROUPS * in_bytes <= min(align, 16))

workspace_bytes: "SPLIT > 1 ? SPLIT * products * rows * columns * sum_bytes : 0"
launches:
  - block: 256
    grid: ceil_div(threads, 256)
  - entry: reduce
    when: SPLIT > 1
    block: 256
    grid: ["ceil_div(rows * ceil_div(columns, 4), 256)", products]
