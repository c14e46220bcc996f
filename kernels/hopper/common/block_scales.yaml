# f8 with block scales on both factors; see block_scaled_step.h. It follows gemm.yaml in `extends`.
handles: [epilogue, a_block, b_block, a_scale_layout, b_packing]

let:
  producer_threads: 64
  widest_store: 64
  right_block_rows: "a_is_left ? b_block_columns : a_block_rows"
  # The sums, each product under way, and its scales where each column has its own.
  registers_needed: "lane_sums + (1 + AHEAD) * (BN / 2 + (right_block_rows == 1 ? BN / 4 : 0)) + 24"

valid:
  - "!AHEAD || KS > 1 || BM == 256"   # a slot must have two products

supports:
  - dtype == f8
  - a_block_k && b_block_k
  - a_block_k % 128 == 0 && b_block_k % 128 == 0
  - right_block_rows == 1 || right_block_rows % 8 == 0
  - b_packing != aiter
  - align >= 4
  - registers_needed <= registers
