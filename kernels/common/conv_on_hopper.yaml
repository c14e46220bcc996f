# For the guesses of a convolution's other families: conv_hopper_lowered is sure to take this problem.
let:
  window_limit: "spatial_axes == 3 ? 15 : 127"
  hopper_lowers: >-
    sm == 90 && in_bytes == 2 && align >= 16 && (direction != bwd_data || stride == 1 || dilation == 1) &&
    max(stride[0], max(stride[1], stride[2])) <= 8 &&
    max(filter[0] * dilation[0], max(filter[1] * dilation[1], filter[2] * dilation[2])) <= window_limit &&
    max(pad[0] + pad_end[0], max(pad[1] + pad_end[1], pad[2] + pad_end[2])) <= window_limit &&
    n * max(size * c, out_size * k) < 1000000000
