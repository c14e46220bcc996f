# 16-bit activations by weights of 4 or 8 bits: int4, MXFP4, NVFP4, int8 or fp8.
family: gemm_widened
extends: [common/quantized_matrix.yaml, common/widened.yaml]

valid:
  - sm || BM * BN <= 8192
  - "BM <= 32 ? WM == 1 && WN == 4 : WM == 2 && wave_n == 32 || sm && WM == 2 && WN == 2"
  - KB == 128 || BM <= 32 && BN == 64
