family: portable
op: [gemm, conv, contraction, grouped_gemm]
source: portable.c
extends: [../common/any_quantization.yaml, ../common/any_routing.yaml, ../common/any_layout.yaml]

params:
  MR: [4]
  NR: [8, 16]
  MC: [128]
  NC: [128]
  KC: [256]
