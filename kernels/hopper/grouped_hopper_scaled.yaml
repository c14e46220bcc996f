# f8 with block scales on both factors; see block_scaled_step.h.
family: grouped_hopper_scaled
extends: common/grouped.yaml
handles: [a_block, b_block, a_scale_layout, b_packing]

params:
  AHEAD: {values: [0, 1], default: 0}

valid:
  - "!AHEAD || KS > 1 || BM == 256"   # a slot must have two products
  - "KS == (BM + BN <= 192 ? 2 : 1)"
  # The sums, each product under way, and its scales.
  - lane_sums + (1 + AHEAD) * (BN / 2 + BN / 4) + 24 <= 224

supports:
  - dtype == f8
  - a_block_rows == 1
  - b_block_k && b_block_columns % 32 == 0
  - a_block_k % 128 == 0 && b_block_k % 128 == 0
  - b_packing != aiter
