# What the families built on <gfxtune/gpu/split_k.h> share. Each of SPLIT slices of k leaves its sums
# in the workspace, and a second launch adds them up. A family defines `threads` and `workgroups`.
handles: [epilogue]

let:
  dynamic_shared_bytes: 0
  launches_overlap: 0

supports:
  - SPLIT == 1 || products < 65536

workspace_bytes: "SPLIT > 1 ? SPLIT * products * rows * columns * sum_bytes : 0"
launches:
  - block: threads
    grid: workgroups
    shared_bytes: dynamic_shared_bytes
    overlaps: launches_overlap
  - entry: reduce
    when: SPLIT > 1
    block: 256
    grid: ["ceil_div(rows * ceil_div(columns, 4), 256)", products]
    overlaps: launches_overlap
