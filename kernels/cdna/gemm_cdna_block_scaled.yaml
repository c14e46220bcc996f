# fp8 with a scale for every 128 positions of k, or for longer blocks.
family: gemm_cdna_block_scaled
archs: [gfx942, gfx950]
extends: [common/quantized.yaml, ../gpu/common/block_scaled.yaml]

valid:
  - BM * BN <= 32768 || BM == 192 && LOAD == 2 && shared_limit > 65536
  - BM > 96 || BM * BN <= 16384

supports:
  - dtype == f8
  - a_block_k % 128 == 0 && b_block_k % 128 == 0
  - LOAD == 1 || a_scale_dtype == f32 && b_scale_dtype == f32
