# f8 with block scales on both factors; see block_scaled_step.h.
family: grouped_hopper_scaled
extends: common/grouped.yaml
handles: [a_block, b_block, a_scale_layout, b_packing]

valid:
  - "KS == (BM + BN <= 192 ? 2 : 1)"
  - lane_sums + BN / 2 + BN / 4 + 24 <= 224   # the sums, one slab's product, and its scales

supports:
  - dtype == f8
  - a_block_rows == 1
  - b_block_k && b_block_columns % 32 == 0
  - a_block_k % 128 == 0 && b_block_k % 128 == 0
  - b_packing != aiter
