# How GEMM's tensors reach TMA.
op: gemm
extends: pipeline.yaml

params:
  EDGE_MAPS: {values: [1], default: 1}   # there are two more maps, for the factors' last tiles

let:
  out_aligned: >-
    align >= 16 && ldc * out_bytes % 16 == 0 && columns % 2 == 0 &&
    (products == 1 || stride_c * out_bytes % 16 == 0)

  # repack.h has the same sums.
  a_k_major: in_bytes == 1 || a_row_major
  a_length: "a_k_major ? k : product_m"
  a_lines: "a_k_major ? product_m : k"
  a_copies: "stride_a ? products : 1"
  a_repacked: >-
    align < 16 || lda * in_bytes % 16 != 0 || a_copies > 1 && stride_a * in_bytes % 16 != 0 ||
    a_k_major != a_row_major
  a_leading: "a_repacked ? round_up(a_length, line) : lda"
  a_room: a_copies * a_lines * round_up(a_length, line) * in_bytes
  b_k_major: in_bytes == 1 || !b_row_major
  b_length: "b_k_major ? k : n"
  b_lines: "b_k_major ? n : k"
  b_copies: "stride_b ? products : 1"
  b_repacked: >-
    align < 16 || ldb * in_bytes % 16 != 0 || b_copies > 1 && stride_b * in_bytes % 16 != 0 ||
    b_k_major != !b_row_major
  b_leading: "b_repacked ? round_up(b_length, line) : ldb"
  b_room: b_copies * b_lines * round_up(b_length, line) * in_bytes

  b_box_bytes: 128
  b_element_bytes: in_bytes   # as TMA sees them; it counts 4-bit elements by the byte
  b_per_element: 1

  a_is_left: out_row_major != swapped
  left_k_major: "a_is_left ? a_k_major : b_k_major"
  right_k_major: "a_is_left ? b_k_major : a_k_major"
  left_box: "(left_k_major ? BM : KS * line) / CN"
  right_box: "(right_k_major ? BN : KS * line) / CM"
  left_edge: "left_k_major ? ceil_div(((swapped ? columns : rows) - 1) % BM + 1, CN) : left_box"
  right_edge: "right_k_major ? ceil_div(((swapped ? rows : columns) - 1) % BN + 1, CM) : right_box"

supports:
  - max(a_room / a_copies, b_room / b_copies) < 34000000000
  - left_k_major || BM >= 64
  - right_k_major || BN % 64 == 0
  - k > (SPLIT - 1) * KS * line
  - BUFFERS <= 1 || out_aligned
  - "!BUFFERS || (swapped ? columns % 8 == 0 : BN * out_bytes % 32 == 0)"
  - "!stream_k || !a_repacked && !b_repacked"

workspace_bytes: >-
  stream_k ? workgroups * (128 + 4 * sums) : a_repacked ? b_room + a_room : b_repacked ? b_room : 0

tensor_maps:
  - &a
    tensor: a
    workspace_offset: "a_repacked ? b_room : -1"
    element_bytes: in_bytes
    extents: [a_length, a_lines, a_copies]
    strides: [a_leading, "a_repacked || a_copies == 1 ? a_lines * a_leading : stride_a"]
    box: [line, "a_is_left ? left_box : right_box"]
    swizzle_bytes: 128
  - &b
    tensor: b
    workspace_offset: "b_repacked ? 0 : -1"
    element_bytes: b_element_bytes
    extents: [b_length / b_per_element, b_lines, b_copies]
    strides:
      - b_leading / b_per_element
      - "(b_repacked || b_copies == 1 ? b_lines * b_leading : stride_b) / b_per_element"
    box: [b_box_bytes / b_element_bytes, "a_is_left ? right_box : left_box"]
    swizzle_bytes: b_box_bytes
  - tensor: out
    when: BUFFERS > 1 && !swapped
    element_bytes: out_bytes
    extents: [columns, rows, products]
    strides: [ldc, "products == 1 ? rows * ldc : stride_c"]
    box: [chunk_bytes / out_bytes, 16]
    swizzle_bytes: chunk_bytes
  - <<: *a
    when: "!b_block_k"   # as `trims` in shape.h
    box: [line, "a_is_left ? left_edge : right_edge"]
  - <<: *b
    when: "!b_block_k"
    box: [b_box_bytes / b_element_bytes, "a_is_left ? right_edge : left_edge"]

launches:
  - entry: repack_a
    when: a_repacked
    block: 256
    grid: ["ceil_div(a_room / a_copies / 16, 256)", a_copies]
  - entry: repack_b
    when: b_repacked
    block: 256
    grid: ["ceil_div(b_room / b_copies / 16, 256)", b_copies]
  - overlaps: 1
    block: threads
    grid: [workgroups, grid_rows]
    shared_bytes: KIB * 1024
