family: conv_direct
op: conv
source: conv_direct.hip
extends: [../common/split_k.yaml, ../common/any_layout.yaml]

params:
  GROUPS: [1, 2, 4, 8]       # in one thread
  ROWS: [1, 2, 4, 8]         # pixels in one thread
  SPLIT: [1, 32, 512]        # slices of k

let:
  all_threads: products / GROUPS * ceil_div(product_m, ROWS) * product_n * SPLIT
  threads: 256
  workgroups: ceil_div(all_threads, threads)

valid:
  - GROUPS * ROWS <= 32
  - SPLIT == 1 || ROWS == 1

supports:
  - group_c <= 4
  - group_k <= 4
  - ROWS <= product_m
  - all_threads < 2147483648
  - SPLIT == 1 || depth >= 2 * SPLIT
  - GROUPS == 1 || all_nhwc && c == groups && k == groups
  - groups % GROUPS == 0
  - GROUPS == 1 || GROUPS * in_bytes <= min(align, 16)

worth_trying:
  - SPLIT == 1 || direction == bwd_weight
  # conv_depthwise does the same with fewer loads, and these have the most threads.
  - c != groups || k != groups || dilation > 1 || max(stride[0], stride[spatial_axes - 1]) > 2 || ROWS == 1 || filter <= 9
