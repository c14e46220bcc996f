family: conv_hopper
op: conv
source: hopper.hip
archs: [sm_90]
handles: [epilogue]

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
  WINDOWS: {values: [0, 1], default: 0}   # the copy engine gathers

let:
  line: 128 / in_bytes
  sums: BM * BN
  tiles: ceil_div(rows, BM * CM) * CM * ceil_div(columns, BN) * SPLIT * groups
  chunk_bytes: "BN * out_bytes % 128 == 0 ? 128 : BN * out_bytes % 64 == 0 ? 64 : 32"
  pointwise: filter == 1 && stride == 1 && out_size == size
  across: spatial_axes - 1   # the last axis
  reach_down: (filter[0] - 1) * dilation[0]
  reach_across: (filter[across] - 1) * dilation[across]
  has_windows: >-
    spatial_axes == 2 && !pointwise && group_c % line == 0 && max(stride[0], stride[across]) <= 8 &&
    max(max(pad[0], pad[across]), max(pad_end[0], pad_end[across])) < 128 && max(reach_down, reach_across) <= 128

  # As in folded.yaml.
  folded_c: round_up(c * stride[across], 16 / in_bytes)
  folded_taps: ceil_div(filter[across], stride[across])
  folded_width: "(spatial_axes == 1 ? out_size_0 : spatial_axes == 2 ? out_size_1 : out_size_2) + folded_taps - 1"
  filter_depth: "GATHER == 2 ? filter / filter[across] * folded_taps * folded_c : depth"
  folded_bytes: (k * filter_depth + n * size / size[across] * folded_width * folded_c) * in_bytes
  can_fold: >-
    layout == nhwc && groups == 1 && load_bytes < 16 && align >= 16 && dilation[across] == 1 &&
    stride[across] <= filter[across] && folded_bytes < 2000000000

valid: >-
  sums >= 4096 && sums <= 32768 && (KS == 1 || BM + BN <= 256) &&
  (BUFFERS ? SPLIT == 1 : SPLIT == 2 && CM == 1 && BM <= 128) &&
  (!WINDOWS || GATHER == 0) && (GATHER < 2 || BUFFERS && CM == 1 && BN <= 128) &&
  (!PINGPONG || BUFFERS && KS == 1 && BM == 128 && (BN == 64 || BN == 128))

supports: >-
  in_bytes <= 2 && direction == fwd && (GATHER == 2 ? can_fold : load_bytes == 16 && WINDOWS == has_windows && GATHER == !(pointwise || has_windows)) &&
  max(rows, depth) < 2000000000 && groups < 65536 && tiles < 2000000000 &&
  (BN <= 64 || BN < 2 * columns) && (KS == 1 || filter_depth > 2 * line) &&
  (dtype != f8 || sums <= 128 * BM && sums <= 16384) && (!PINGPONG || dtype != f8 && tiles > cu_count) &&
  (BUFFERS ? columns * out_bytes % 16 == 0 : tiles <= 2 * cu_count && depth > KS * line)

workspace_bytes: "GATHER == 2 ? folded_bytes : 0"

tensor_maps:
  - tensor: a
    when: GATHER == 0
    element_bytes: in_bytes
    extents: ["WINDOWS ? c : group_c", "WINDOWS ? size[across] : rows", "WINDOWS ? size[0] : groups"]
    strides: [c, "WINDOWS ? c * size[across] : groups == 1 ? rows * c : group_c"]
    box: [line, BM]
    swizzle_bytes: 128
    images: WINDOWS * n
    first: ["-WINDOWS * pad[across]", "-WINDOWS * pad[0]"]
    last: ["WINDOWS * (pad_end[across] - reach_across)", "WINDOWS * (pad_end[0] - reach_down)"]
    steps: ["WINDOWS ? stride[across] : 1", "WINDOWS ? stride[0] : 1"]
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
    block: "(BM > 64 || PINGPONG ? 256 : 128) + (BUFFERS || GATHER ? 128 : 32)"
    grid: ["BUFFERS ? min(tiles, cu_count / 2 * 2) : tiles / groups", "BUFFERS ? 1 : groups"]
    shared_bytes: KIB * 1024
