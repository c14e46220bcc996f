family: conv_hopper
op: conv
extends: [common/pipeline.yaml, ../common/conv_on_hopper.yaml]

# As for gemm_hopper.
params:
  GATHER: [0, 1, 2]            # 0 where the input is a plain matrix, 2 where it is folded first
  BM: [64, 128, 256]
  BN: [32, 64, 96, 112, 128, 256]
  KS: [1, 2]
  CM: [1, 2]
  CN: [1]
  SPLIT: [1, 2]
  KIB: [227]
  BUFFERS: [0, 2]
  BAND: {values: [2048], default: 2048}
  PINGPONG: {values: [0, 1], default: 0}
  WINDOWS: {values: [0, 1], default: 0}   # TMA gathers

let:
  pingpong: PINGPONG
  producer_threads: "GATHER ? 128 : 32"
  pointwise: filter == 1 && stride == 1 && out_size == size
  last_axis: spatial_axes - 1
  reach_down: (filter[0] - 1) * dilation[0]
  reach_across: (filter[last_axis] - 1) * dilation[last_axis]
  has_windows: >-
    spatial_axes == 2 && !pointwise && group_c % line == 0 && max(stride[0], stride[last_axis]) <= 8 &&
    max(max(pad[0], pad[last_axis]), max(pad_end[0], pad_end[last_axis])) < 128 && max(reach_down, reach_across) <= 128

  # As in conv_folded.yaml.
  folded_c: round_up(c * stride[last_axis], 16 / in_bytes)
  folded_taps: ceil_div(filter[last_axis], stride[last_axis])
  folded_width: "(spatial_axes == 1 ? out_size_0 : spatial_axes == 2 ? out_size_1 : out_size_2) + folded_taps - 1"
  filter_depth: "GATHER == 2 ? filter / filter[last_axis] * folded_taps * folded_c : depth"
  folded_bytes: (k * filter_depth + n * size / size[last_axis] * folded_width * folded_c) * in_bytes
  can_fold: >-
    layout == nhwc && groups == 1 && align >= 16 && dilation[last_axis] == 1 &&
    stride[last_axis] <= filter[last_axis] && folded_bytes < 2000000000

valid:
  - sums >= 4096 && sums <= 32768
  - KS == 1 || BM + BN <= 256
  - "BUFFERS ? SPLIT == 1 : SPLIT == 2 && CM == 1 && BM <= 128"
  - "!WINDOWS || GATHER == 0"
  - GATHER < 2 || BUFFERS && CM == 1 && BN <= 128
  - "!PINGPONG || BUFFERS && KS == 1 && BM == 128 && (BN == 64 || BN == 128)"

supports:
  - direction == fwd
  - "GATHER == 2 ? can_fold : load_bytes == 16"
  - "GATHER || (WINDOWS ? has_windows : pointwise)"
  - dtype != f8 || BN <= 128 && sums <= 16384 && !PINGPONG   # two sets of sums
  - "!BUFFERS || columns * out_bytes % 16 == 0"
  - SPLIT == 1 || depth > KS * line

worth_trying:
  - GATHER != 1 || !pointwise && !has_windows
  - GATHER != 1 || groups == 1 && 4 * c <= 3 * round_up(c, line) || !hopper_lowers   # whose lines would be part empty
  - GATHER != 2 || load_bytes < 16
  - BN <= 64 || BN < 2 * columns
  - KS == 1 || filter_depth > 2 * line
  - "!PINGPONG || tiles > cu_count"
  - SPLIT == 1 || tiles <= 2 * cu_count

workspace_bytes: "GATHER == 2 ? folded_bytes : 0"

tensor_maps:
  - tensor: a
    when: GATHER == 0
    element_bytes: in_bytes
    extents: ["WINDOWS ? c : group_c", "WINDOWS ? size[last_axis] : rows", "WINDOWS ? size[0] : groups"]
    strides: [c, "WINDOWS ? c * size[last_axis] : groups == 1 ? rows * c : group_c"]
    box: [line, BM]
    swizzle_bytes: 128
    images: WINDOWS * n
    first: ["-WINDOWS * pad[last_axis]", "-WINDOWS * pad[0]"]
    last: ["WINDOWS * (pad_end[last_axis] - reach_across)", "WINDOWS * (pad_end[0] - reach_down)"]
    steps: ["WINDOWS ? stride[last_axis] : 1", "WINDOWS ? stride[0] : 1"]
  - tensor: b
    workspace_offset: "GATHER == 2 ? 0 : -1"
    element_bytes: in_bytes
    extents: [filter_depth, columns, groups]
    strides: [filter_depth, columns * filter_depth]
    box: [line, BN / CM]
    swizzle_bytes: 128
  - tensor: out
    when: BUFFERS > 1
    element_bytes: out_bytes
    extents: [columns, rows, groups]
    strides: [k, "groups == 1 ? rows * k : columns"]
    box: [chunk_bytes / out_bytes, 16]
    swizzle_bytes: chunk_bytes

launches:
  - entry: fold
    when: GATHER == 2
    block: 256
    grid: ceil_div(folded_bytes, 16 * 256)
  - overlaps: 1
    block: threads
    grid: [workgroups, grid_rows]
    shared_bytes: KIB * 1024
