family: split
op: gemm
source: split.c

let:
  sums_bytes: 4 * m * n

supports: dtype == f32 && layout == rcr && batch == 1 && beta == 0
workspace_bytes: sums_bytes + 64
clear_bytes: sums_bytes
launches:
  - entry: add_even_terms
  - {entry: add_odd_terms, when: k > 1}
  - entry: scale
