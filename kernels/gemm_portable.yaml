family: gemm_portable
op: gemm
source: gemm_portable.c
archs: ["*"]

params:
  MR: [4]
  NR: [8, 16]
  MC: [128]
  NC: [128]
  KC: [256]
