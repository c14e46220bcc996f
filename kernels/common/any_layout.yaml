# For a family of convolutions whose three tensors may each have their own layout.
handles: [filter_layout, out_layout]
