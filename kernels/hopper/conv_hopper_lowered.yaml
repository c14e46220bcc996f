family: conv_hopper_lowered
source: conv_hopper_lowered.hip
archs: [sm_90]
extends: ../common/conv_lowering.yaml

params:
  BM: [64, 128, 256]                       # pixels in a tile, or for bwd_weight output channels
  BN: [32, 64, 96, 128, 160, 192, 256]
  CM: [1, 2]                               # workgroups along BM that share their right tile
  SCATTER: [0, 1]                          # ordinary stores, where TMA cannot place the result
  FILL: [0, 1, 2]                          # waves of workgroups that slices of the depth fill
  PINGPONG: {values: [0, 1], default: 0}   # as for gemm_hopper
  STREAMK: {values: [0, 1], default: 0}
  PLANAR: {values: [0, 1], default: 0}     # a 1x1 filter reads NCHW in place
  KIB: {values: [113, 227], default: 227}  # shared memory; with 113, two workgroups share an SM
  TAIL: {values: [0, 1, 2, 3], default: 0} # steps of 16 channels in a tap's last slot; 0 pads it with zeros

let:
  planar: PLANAR
  width: 128 / in_bytes
  granule: "for_weight ? 64 : BN"
  tile_rows: BM
  tile_columns: BN
  sums: BM * BN
  reserved_bytes: STREAMK * 144 * (128 + 4 * sums)
  threads: "BM > 64 || PINGPONG ? 384 : 256"
  dynamic_shared_bytes: KIB * 1024
  tiles_down: "round_up(ceil_div(for_weight ? bundle_k : windows, BM), CM)"
  whole_card: cu_count / 2 * 2
  workgroups: "STREAMK ? whole_card : min(tiles, 227 / KIB * whole_card)"
  chunk_bytes: "BN * out_bytes % 128 == 0 ? 128 : BN * out_bytes % 64 == 0 ? 64 : 32"

  result_width: "for_weight ? columns : for_data ? c : k"
  tma_can_store: >-
    out_row_major && !planar && result_width * out_bytes % 16 == 0 &&
    (for_weight ? bundle == 1 && !unrolls && (filter == 1 || filter_layout == nhwc && group_c % 64 == 0) :
    phases == 1 && (bundles == 1 || kept % BN == 0))
  can_read_planes: >-
    filter == 1 && stride == 1 && out_size == size && groups == 1 && size % 8 == 0 && in_bytes == 2 &&
    (for_data || layout == nchw) && (direction == fwd || out_layout == nchw)
  summed: "for_data ? bundle_k : bundle_c"
  tail: "for_weight || in_bytes != 2 || summed < 64 || summed % 16 != 0 ? 0 : summed % 64 / 16"
  # Percent of a tile's columns, over all tiles, that are not padding.
  useful_columns: "for_weight ? 100 * taps * ceil_div(kept, 64) * 64 / (tiles_across * BN) : 100 * kept / round_up(kept, BN)"

  # The windows, along the map's columns (w), rows (h) and layers (d). conv_loads.h has the same corners.
  h: max(spatial_axes - 2, 0)
  out_size_h: "spatial_axes == 3 ? out_size_1 : out_size_0"
  reach_w: "unrolls ? 0 : (filter[last_axis] - 1) * dilation[last_axis]"
  reach_h: (filter[h] - 1) * dilation[h]
  reach_d: (filter[0] - 1) * dilation[0]
  first_w: "for_data ? pad[last_axis] / stride[last_axis] - reach_w / stride[last_axis] : unrolls ? 0 : -pad[last_axis]"
  first_h: "spatial_axes < 2 ? 0 : for_data ? pad[h] / stride[h] - reach_h / stride[h] : -pad[h]"
  first_d: "spatial_axes < 3 ? 0 : for_data ? pad[0] / stride[0] - reach_d / stride[0] : -pad[0]"
  last_w: >-
    for_data ? first_w + ceil_div(size[last_axis], stride[last_axis]) - last_out_size :
    unrolls ? 0 : pad_end[last_axis] - reach_w
  last_h: "spatial_axes < 2 ? 0 : for_data ? first_h + ceil_div(size[h], stride[h]) - out_size_h : pad_end[h] - reach_h"
  last_d: "spatial_axes < 3 ? 0 : for_data ? first_d + ceil_div(size[0], stride[0]) - out_size_0 : pad_end[0] - reach_d"
  step_w: "for_data || unrolls ? 1 : stride[last_axis]"
  step_h: "for_data || spatial_axes < 2 ? 1 : stride[h]"
  step_d: "for_data || spatial_axes < 3 ? 1 : stride[0]"
  source_pitch: "for_data ? gradient_pitch : input_pitch"
  source_w: "for_data || unrolls ? last_out_size : size[last_axis]"
  source_h: "spatial_axes < 2 ? 1 : for_data ? out_size_h : size[h]"
  source_d: "spatial_axes < 3 ? 0 : for_data ? out_size_0 : size[0]"

  # Each factor's map is of windows, of planes, or of a plain gradient or filter.
  a_windows: "!planar && !for_weight"
  b_windows: "!planar && for_weight"
  a_channels: "direction == fwd ? c : k"

tile: ["out_row_major ? BM * CM : BN", "out_row_major ? BN : BM * CM"]

valid:
  - sums <= 32768
  - BM == 128 || BN % 64 == 0 || BM == 256 && BN < 128
  - CM == 1 || sums >= 16384 && BM >= 128
  - "!FILL || SCATTER && !PINGPONG && !STREAMK && BN % 64 == 0 && (BM == 128 || CM == 1)"
  - FILL < 2 || BM == 128 && BN >= 128 && CM == 1
  - "!PINGPONG || !STREAMK && BM == 128 && BN <= 160 && CM == 1"
  - "!STREAMK || BM == 128 && BN >= 128 && (CM == 1 || BN == 256)"
  - "!PLANAR || SCATTER && (CM == 1 || BN == 256)"
  - KIB == 227 || BM <= 128 && sums <= 8192 && CM == 1 && !PINGPONG && !STREAMK

supports:
  - in_bytes == 2 || in_bytes == 1 && direction == fwd   # wgmma takes 8-bit factors only along k
  - dtype != f8 || BN <= 128 && sums <= 16384 && !PINGPONG   # two sets of sums
  - SCATTER || tma_can_store
  - "!PLANAR || can_read_planes"
  - "!TAIL || TAIL == tail"
  - "!for_weight || BN % (64 * CM) == 0"
  - "!STREAMK || phases == 1 && cu_count <= 144"
  - "max(reach_w, max(reach_h, reach_d)) < (spatial_axes == 3 ? 31 : 255)"

worth_trying:
  - "!SCATTER || FILL || !tma_can_store"
  - PLANAR || !can_read_planes || size < 128
  - "useful_columns >= 70 || BN == (for_weight ? 64 : 32) || BN == 64 && kept > 32 || BN == 128 && kept > 64"
  - "for_weight ? BM == 64 || BM * CM < 2 * bundle_k : BM > 64 || BN <= 128 && tiles <= 2 * cu_count"
  - for_weight || BN > 32 || kept <= 32 || tiles <= cu_count
  - FILL < 2 || slots >= 24 * slices && slices * tiles > 2 * (cu_count / tiles) * tiles + cu_count / 6 && tiles < cu_count
  - "!PINGPONG || tiles > cu_count"
  - KIB == 227 || BM == 64 && (FILL || tiles <= 2 * cu_count) || SCATTER && !FILL && slots <= 4
  - CM == 1 || FILL || STREAMK || 2 * tiles > cu_count
  - "!STREAMK || slots >= 16 && 100 * tiles < 92 * round_up(tiles, cu_count) && 8 * tiles >= cu_count"

tensor_maps:
  - tensor: a
    workspace_offset: "a_copy ? reserved_bytes : -1"
    element_bytes: in_bytes
    extents:
      - "planar ? size : for_weight ? gradient_pitch : source_pitch"
      - "planar ? a_channels : for_weight ? windows : source_w"
      - "planar ? n : for_weight ? 1 : source_h"
    strides:
      - "planar ? size : for_weight ? gradient_pitch : source_pitch"
      - "planar ? size * a_channels : for_weight ? gradient_pitch * windows : source_pitch * source_w"
    box: [width, "planar == for_weight ? BM : 64"]
    swizzle_bytes: 128
    images: a_windows * n
    layers: a_windows * source_d
    first: [a_windows * first_w, a_windows * first_h, a_windows * first_d]
    last: [a_windows * last_w, a_windows * last_h, a_windows * last_d]
    steps: ["a_windows ? step_w : 1", "a_windows ? step_h : 1", "a_windows ? step_d : 1"]
  - tensor: b
    workspace_offset: "b_copy ? reserved_bytes + a_copy : -1"
    element_bytes: in_bytes
    extents:
      - "!for_weight ? filter_pitch : planar ? size : source_pitch"
      - "!for_weight ? filter_rows : planar ? c : source_w"
      - "!for_weight ? taps : planar ? n : source_h"
    strides:
      - "!for_weight ? taps * filter_pitch : planar ? size : source_pitch"
      - "!for_weight ? filter_pitch : planar ? size * c : source_pitch * source_w"
    box: [width, "b_windows ? 64 : (for_data ? 64 : BN) / CM"]
    swizzle_bytes: 128
    images: b_windows * n
    layers: b_windows * source_d
    first: [b_windows * first_w, b_windows * first_h, b_windows * first_d]
    last: [b_windows * last_w, b_windows * last_h, b_windows * last_d]
    steps: ["b_windows ? step_w : 1", "b_windows ? step_h : 1", "b_windows ? step_d : 1"]
  - tensor: out
    when: "!SCATTER"
    element_bytes: out_bytes
    extents: [result_width, rows, "for_weight ? groups : 1"]
    strides: [result_width, rows * result_width]
    box: [chunk_bytes / out_bytes, 16]
    swizzle_bytes: chunk_bytes
