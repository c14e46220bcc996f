family: my_portable
op: [gemm, conv, contraction]
source: portable.c
archs: ["*"]
handles: [epilogue]

params:
  MR: [4]
  NR: [8, 16]
  MC: [128]
  NC: [128]
  KC: [256]
