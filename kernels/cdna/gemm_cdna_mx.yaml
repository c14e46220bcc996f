# MXFP8 and MXFP4 on gfx950's scaled MFMA.
family: gemm_cdna_mx
archs: [gfx950]
extends: [common/quantized.yaml, ../gpu/common/block_scaled.yaml]
handles: [f4]

let:
  scale_words: KB / 64   # as many as f4 has
  has_instruction: dtype == f8 || dtype == f4
  scales_are_words: k % 128 == 0 && a_scale_layout == mk && b_packing == none

valid:
  - BM * BN <= 16384 || LOAD == 2

supports:
  - a_block_k == 32 && b_block_k == 32
  - a_scale_dtype == e8m0 && b_scale_dtype == e8m0
  - LOAD == 1 || scales_are_words
  - dtype == f4 || BM * BN < 65536
