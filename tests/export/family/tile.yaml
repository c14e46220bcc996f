# The fast instances take only round sizes and aligned pointers.
family: tile
op: gemm
source: tile.c
params: {BM: [1, 16, 64], SPLIT: [1, 4]}
supports: >-
  dtype == f32 && layout == rcr && batch == 1 && beta == 0 && m % BM == 0 &&
  (BM == 1 || align >= 16) && (SPLIT == 1 || 4096 / (k - 7) >= 0)
workspace_bytes: "SPLIT > 1 ? 4 * m * n : 0"
clear_bytes: "SPLIT > 1 ? 4 * m * n : 0"
