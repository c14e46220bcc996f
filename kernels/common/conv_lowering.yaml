# What the families on <gfxtune/conv/lowering.h> share; that header has the same sums. A family defines
# `width`, `granule`, `tile_rows` and `tile_columns`, and for its main launch `threads`, `workgroups`
# and `dynamic_shared_bytes`. Its parameter FILL slices the depth until each CU has that many
# workgroups, and 0 leaves it whole.
op: conv
extends: [any_layout.yaml, conv_slices.yaml]
handles: [epilogue]

let:
  planar: 0
  reserved_bytes: 0

  for_data: direction == bwd_data
  for_weight: direction == bwd_weight
  run: 16 / in_bytes
  last_axis: spatial_axes - 1
  last_out_size: "spatial_axes == 1 ? out_size_0 : spatial_axes == 2 ? out_size_1 : out_size_2"

  unrolls: "!for_data && groups == 1 && filter[last_axis] > 1 && c <= 2 * run"
  taps: "unrolls ? filter / filter[last_axis] : filter"
  # The fewest groups that hold whole runs.
  bundle_step: >-
    group_c % run == 0 && group_k % run == 0 ? 1 : 2 * group_c % run == 0 && 2 * group_k % run == 0 ? 2 :
    4 * group_c % run == 0 && 4 * group_k % run == 0 ? 4 : 8 * group_c % run == 0 && 8 * group_k % run == 0 ? 8 : 16
  bundle: "groups == 1 ? 1 : min(max(width / max(group_c, group_k) / bundle_step, 1) * bundle_step, groups)"
  bundles: ceil_div(groups, bundle)
  bundle_c: "unrolls ? c * filter[last_axis] : bundle * group_c"
  bundle_k: bundle * group_k
  kept: "direction == fwd ? bundle_k : bundle_c"
  phases: "for_data ? stride : 1"
  phase_size: >-
    ceil_div(size[0], stride[0]) * (size[1] ? ceil_div(size[1], stride[1]) : 1) *
    (size[2] ? ceil_div(size[2], stride[2]) : 1)
  windows: "n * (planar ? round_up(size, width) : for_data ? phase_size : out_size)"

  tiles_down: "ceil_div(for_weight ? bundle_k : windows, tile_rows)"
  tiles_across: "ceil_div((for_weight ? taps : bundles) * round_up(kept, granule), tile_columns)"
  tiles: "tiles_down * tiles_across * (for_weight ? bundles : phases)"
  # Of an average phase.
  slots: "for_weight ? ceil_div(windows, width) : taps * ceil_div(for_data ? bundle_k : bundle_c, width) / phases"
  slices: "FILL ? max(min(FILL * cu_count / tiles, slots / 3), 1) : 0"

  input_pitch: "round_up(unrolls ? bundle_c : c, run)"
  input_copy: >-
    planar || !unrolls && c % run == 0 && (layout == nhwc || size == 1) ? 0 :
    round_up(n * (unrolls ? size / size[last_axis] * last_out_size : size) * input_pitch * in_bytes, 256)
  gradient_pitch: round_up(k, run)
  gradient_copy: >-
    planar || k % run == 0 && (out_layout == nhwc || out_size == 1) ? 0 :
    round_up(n * out_size * gradient_pitch * in_bytes, 256)
  filter_pitch: round_up(bundle_c, run)
  filter_rows: "bundles * (for_data && bundles > 1 ? round_up(bundle_k, width) : bundle_k)"
  filter_copy: >-
    !unrolls && bundle == 1 && filter_rows == k && group_c % run == 0 && (filter_layout == nhwc || filter == 1) ? 0 :
    round_up(filter_rows * taps * filter_pitch * in_bytes, 256)
  a_copy: "direction == fwd ? input_copy : gradient_copy"
  b_copy: "for_weight ? input_copy : filter_copy"

tile: [BM, BN]

supports:
  - align >= 16
  - >-
    !for_data || min(stride[0], dilation[0]) <= 1 && min(stride[1], dilation[1]) <= 1 &&
    min(stride[2], dilation[2]) <= 1
  - max(max(c, k) * filter, windows) < 1000000000
  - max(size * c, out_size * k) < 2000000000
  - max(a_copy, b_copy) < 8000000000
  - tiles < 1000000000
  - "!FILL || result_elements < 1000000000"

worth_trying:
  # Adding up slices is also a fast way to turn a filter.
  - "!FILL || slices > 1 || for_weight && filter_layout == nchw && filter > 1"
  - FILL || 4 * tiles > cu_count || slots < 48
  - groups == 1 || group_c * group_k > 1

workspace_bytes: reserved_bytes + a_copy + b_copy + partial_bytes

launches:
  - entry: lower
    when: a_copy || b_copy
    block: 256
    grid: ["min(ceil_div(max(a_copy, b_copy), 16 * 256), 8 * cu_count)", "b_copy ? 2 : 1"]
    overlaps: sm >= 90
  - block: threads
    grid: [workgroups, "max(slices, 1)"]
    shared_bytes: dynamic_shared_bytes
    overlaps: sm >= 90
  - entry: add
    when: FILL
    block: 256
    grid: [adding_workgroups, slices]
    overlaps: sm >= 90
