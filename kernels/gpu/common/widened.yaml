# What the families share that widen B as they load it: <gfxtune/gpu/widening_loader.h>.
handles: [b_dtype, b_block, b_scale_dtype, zero_points, b_packing, f4, bf8]

let:
  weights_per_load: 128 / b_bits

supports:
  - dtype == f16 || dtype == bf16
  - b_dtype != dtype
  - "!b_row_major"
  - k % weights_per_load == 0
  - b_block_k % weights_per_load == 0 || b_block_k == 16
  # The loads of B's tile, which the threads must share evenly.
  - "(out_row_major ? BN : BM) * KB / 2 / weights_per_load % threads == 0"
