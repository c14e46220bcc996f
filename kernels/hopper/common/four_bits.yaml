# The weights that <gfxtune/hopper/widener.h> takes.
handles: [b_dtype, b_block, b_scale_dtype, zero_points, b_packing]

let:
  scales_fit_dtype: b_scale_dtype == dtype || b_scale_dtype == f8 || b_scale_dtype == e8m0 && dtype == bf16

supports:
  - in_bytes == 2 && b_bits == 4
  - b_packing == gfxtune
  - b_block_columns == 1 && b_block_k >= 16
  - scales_fit_dtype
