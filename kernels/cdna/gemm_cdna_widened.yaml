# 16-bit activations by weights of 4 or 8 bits: int4, MXFP4, NVFP4, int8 or fp8.
family: gemm_cdna_widened
extends: [common/quantized.yaml, ../gpu/common/widened.yaml]

valid:
  - LOAD == 1
  - BM * BN <= 16384 || registers_are_pooled && BM * BN <= 32768
