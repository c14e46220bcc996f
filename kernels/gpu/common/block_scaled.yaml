# What the families share in which both factors have block scales: <gfxtune/gpu/scaled_tile.h>.
handles: [a_block, b_block, a_scale_dtype, b_scale_dtype, a_scale_layout, b_packing]

let:
  scale_words: KB / 128   # for each row of a tile
  slot_bytes: (BM + BN) * KB + 4 * (round_up(BM * scale_words, 64) + round_up(BN * scale_words, 64))
  ring: STAGES * slot_bytes

supports:
  - a_block_k && b_block_k
  - a_row_major && !b_row_major
  - (max(m, n) + 256) * ceil_div(k, 32) < 536870912
