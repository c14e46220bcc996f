# For a family that reads its factors with gfxtune_element, which takes every valid mixture.
handles: [f4, bf8, b_dtype, a_block, b_block, a_scale_dtype, b_scale_dtype, a_scale_layout, zero_points, b_packing]
