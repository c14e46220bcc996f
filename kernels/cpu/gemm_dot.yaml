family: gemm_dot
op: gemm
source: gemm_dot.c
archs: ["*"]
handles: [epilogue]

params:
  MR: [1, 3]
  NR: [4]

supports: [a_row_major, "!b_row_major"]

worth_trying:
  - rows <= 96
  - MR > 1 || rows <= 2
