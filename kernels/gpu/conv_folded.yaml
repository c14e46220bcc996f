family: conv_folded
op: conv
source: conv_folded.hip
extends: common/matrix_loop.yaml

params:
  BM: [64, 128, 256]
  BN: [64, 128]
  KB: [64, 128]
  WM: [2, 4]
  WN: {values: [2], default: 2}
  STAGES: [2, 3]
  VB: {values: [16], default: 16}
  SPLIT: {values: [1], default: 1}

let:
  # fold.h has the same sums.
  last_size: size[spatial_axes - 1]
  folded_c: round_up(c * stride[spatial_axes - 1], 16 / in_bytes)
  folded_taps: ceil_div(filter[spatial_axes - 1], stride[spatial_axes - 1])
  folded_width: "(spatial_axes == 1 ? out_size_0 : spatial_axes == 2 ? out_size_1 : out_size_2) + folded_taps - 1"
  folded_depth: filter / filter[spatial_axes - 1] * folded_taps * folded_c
  folded_bytes: (k * folded_depth + n * size / last_size * folded_width * folded_c) * in_bytes

valid:
  - (WM == 4) == (BM == 256)
  - copies_async || STAGES == 2 && BM * BN <= 16384

supports:
  - on_matrix_cores
  - direction == fwd
  - layout == nhwc
  - groups == 1
  - dilation[spatial_axes - 1] == 1
  - stride[spatial_axes - 1] <= filter[spatial_axes - 1]
  - folded_bytes < 2000000000
  - BM * BN * sum_bytes <= 32768 * WM

worth_trying:
  - load_bytes < 16
  - BN == 64 || columns > 64

workspace_bytes: folded_bytes
launches:
  - entry: fold
    block: 256
    grid: ceil_div(folded_bytes, 16 * 256)
  - block: threads
    grid: workgroups
    shared_bytes: dynamic_shared_bytes
