family: conv_depthwise
op: conv
source: conv_depthwise.hip
extends: ../common/conv_slices.yaml
handles: [epilogue, filter_layout]   # with one channel in a group, both of its layouts are the same

params:
  TAPS: [1, 2, 3, 4, 5, 7]     # of the filter along the strip
  LONG: [0, 1]                 # it may have any number, which are taken TAPS at a time
  STEP: [1, 2]                 # the stride along the strip
  STRIP: [4, 7, 8, 14, 16]     # pixels in a thread
  VEC: [1, 2, 4, 8]            # channels in a thread
  CHANNELS: [1, 8, 32, 64]     # in a workgroup; 1 with channels first
  FILL: [3, 12]                # the most workgroups for each CU

let:
  for_data: direction == bwd_data
  for_weight: direction == bwd_weight
  along: "max(spatial_axes - (layout == nhwc ? 1 : 2), 0)"
  length: "for_data ? size[along] : along == 0 ? out_size_0 : along == 1 ? out_size_1 : out_size_2"
  slots: 256 * VEC / CHANNELS
  strips: "n * (for_data ? size : out_size) / length * ceil_div(length + for_data * pad[along] % STEP, STRIP)"
  pieces: filter / filter[along] * ceil_div(filter[along], TAPS)

  tiles: "for_weight ? ceil_div(c, CHANNELS) * ceil_div(pieces, slots) : layout == nhwc ? ceil_div(c, CHANNELS) : 1"
  rounds: "for_weight ? strips / max(slots / pieces, 1) / 2 : ceil_div(strips * (layout == nhwc ? 1 : c), slots)"
  slices: max(min(FILL * cu_count / tiles, rounds), 1)

valid:
  - VEC * STRIP <= 32
  - "VEC == 1 ? CHANNELS == 1 || CHANNELS == 32 && STRIP == 8 : CHANNELS > 1 && STRIP <= 8"
  - CHANNELS != 8 || VEC == 2 && LONG   # for filters whose weights would not fit otherwise
  - VEC != 2 || CHANNELS <= 32
  - STEP == 1 || STRIP <= 8
  - "!LONG || TAPS >= 4 && STEP == 1 && VEC <= 4 && STRIP >= 7"

supports:
  - c == groups && k == groups
  - (CHANNELS == 1) == (layout == nchw)
  - c % VEC == 0
  - align >= min(VEC * max(in_bytes, out_bytes), 16)
  - VEC * in_bytes <= 16
  - for_data || VEC * ((STRIP - 1) * STEP + TAPS) <= 64   # a line fits in registers
  - LONG || TAPS == filter[along]
  - STEP == stride[along]
  - "!for_data || STRIP % STEP == 0"
  - dilation[along] == 1
  - >-
    !for_data || min(stride[0], dilation[0]) <= 1 && min(stride[1], dilation[1]) <= 1 &&
    min(stride[2], dilation[2]) <= 1
  - n * max(size, out_size) * c < 4000000000
  - strips * c / CHANNELS < 2000000000
  - c * filter < 1000000000

worth_trying:
  - "!LONG || filter[along] > 5 && filter[along] != 7 && 4 * round_up(filter[along], TAPS) <= 5 * filter[along] + 2"
  - STRIP == 4 || (STRIP % 7 == 0) == (length % 7 == 0) || VEC == 1 && CHANNELS > 1 || for_data && STEP > 1
  - STRIP < 2 * length || STRIP == 4 || VEC <= 2 && STRIP <= 8
  # Few channels in a thread leave registers for a long line, or give a small problem more threads.
  - "VEC > 2 || layout == nchw || c % (2 * VEC) != 0 || VEC == 2 && (STRIP > 4 ? TAPS >= 5 : strips * c < 2048 * cu_count)"
  - CHANNELS != 8 || filter > 256
  - CHANNELS != 64 || 7 * round_up(c, 64) <= 8 * c
  - FILL == 12 || for_weight

workspace_bytes: "for_weight && slices > 1 ? partial_bytes : 0"
launches:
  - block: 256
    grid: [tiles, slices]
    shared_bytes: "sum_bytes * (for_weight ? 256 * TAPS * VEC : layout == nhwc ? filter * (CHANNELS + 4) : 0)"
    overlaps: sm >= 90
  - entry: add
    when: for_weight && slices > 1
    block: 256
    grid: [adding_workgroups, slices]
    overlaps: sm >= 90
