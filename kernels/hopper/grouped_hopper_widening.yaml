# 4-bit weights with 16-bit activations; see widening_step.h.
family: grouped_hopper_widening
extends: common/grouped.yaml
handles: [b_dtype, b_block, b_scale_dtype, zero_points, b_packing]

params:
  KS: [1, 2, 4]

let:
  b_box_bytes: min(32 * KS, 128)
  b_element_bytes: 1
  b_per_element: 2
  scales_fit_dtype: b_scale_dtype == dtype || b_scale_dtype == f8 || b_scale_dtype == e8m0 && dtype == bf16

valid:
  - "KS == (BN <= 32 ? 4 : BN <= 128 ? 2 : 1)"
  - "!PINGPONG"   # two groups must widen at once to keep up

supports:
  - in_bytes == 2 && b_bits == 4
  - b_packing == gfxtune
  - "n % (has_halves ? 32 : 16) == 0"
  - b_block_columns == 1 && b_block_k >= 16
  - b_block_k % (KS * line) == 0 || KS * line % b_block_k == 0
  - scales_fit_dtype
