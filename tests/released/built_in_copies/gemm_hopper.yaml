family: my_gemm_hopper
op: gemm
source: hopper.hip
archs: [sm_90]
handles: [epilogue]

params:
  BM: [16, 32, 64, 128, 256]   # a workgroup's tile of the output
  BN: [32, 48, 64, 80, 96, 112, 128, 160, 176, 192, 224, 256]
  KS: [1, 2, 4]                # 128 bytes of k, this many times, in a tile
  CM: [1, 2]                   # workgroups down and across a cluster, which share their loads
  CN: [1, 2]
  SPLIT: [1, 2, 4]             # slices of k
  KIB: [113, 227]              # shared memory
  BUFFERS: [0, 1, 2, 4]        # 0 is split.h, and the rest persistent.h
  BAND: {values: [1024, 2048, 4096], default: 2048}   # rows that are crossed together
  PINGPONG: {values: [0, 1], default: 0}              # one group stores while the other multiplies

let:
  line: 128 / in_bytes
  sums: max(BM, 64) * BN
  down: ceil_div(rows, BM * CM)
  across: ceil_div(columns, BN * CN)
  tiles: down * across * CM * CN * SPLIT * products
  chunk_bytes: "BN * out_bytes % 128 == 0 ? 128 : BN * out_bytes % 64 == 0 ? 64 : 32"
  out_aligned: >-
    align >= 16 && ldc * out_bytes % 16 == 0 && columns % 2 == 0 &&
    (products == 1 || stride_c * out_bytes % 16 == 0)

  # How each factor reaches the copy engine; repack.h has the same sums.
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
  left_k_major: "out_row_major ? a_k_major : b_k_major"
  right_k_major: "out_row_major ? b_k_major : a_k_major"
  left_box: "(left_k_major ? BM : KS * line) / CN"
  right_box: "(right_k_major ? BN : KS * line) / CM"

  # f8 keeps two sets of sums in registers.
  f8_sums: "BM <= 64 ? (KIB == 113 ? 8192 : 12288) : BUFFERS ? 24576 : KIB == 113 ? 0 : 16384"

  least_ks: "BM + BN <= 64 ? 4 : BM + BN <= 144 ? 2 : 1"
  splitting: >-
    BM <= 128 && (CM * CN == 1 || BM >= 64 && SPLIT <= 2 && (CM == 1 || BM == 64 && CN == 1)) &&
    (KIB == 227 || sums <= 16384) &&
    (KS == least_ks || KS == 2 * least_ks && KIB == 227 && BM + BN <= 288)
  is_small: sums < 8192 || KIB == 113
  staying_small: >-
    BUFFERS == 2 && KS <= 2 && KS >= least_ks && (BM == 64 ? sums <= 8192 : KIB == 227 && CM == 1) && (CM * CN == 1 || KIB == 227)
  staying: >-
    BM >= 64 && SPLIT == 1 && CM * CN <= 2 && (is_small ? staying_small :
    (KS == 1 || KS == 2 && BM + BN <= 256 && BUFFERS == 2) && BN >= 64 &&
    (BUFFERS == 2 || (BUFFERS == 1 ? BM == 128 && BN % 64 == 0 : sums >= 24576)))
  taking_turns: >-
    BUFFERS == 2 && KS == 1 && KIB == 227 && (BM == 128 && BN >= 128 && BN <= 192 || BM == 64 && BN == 256)

valid: >-
  sums <= 32768 && (BUFFERS ? staying : splitting) && (BAND == 2048 || BUFFERS == 2 && sums >= 22528) &&
  (PINGPONG ? taking_turns : BN != 160 && BN != 176)

supports: >-
  in_bytes <= 2 && max(max(rows, columns), k) < 2000000000 && products < 65536 &&
  tiles < 2000000000 && max(a_room / a_copies, b_room / b_copies) < 34000000000 &&
  (BAND == 2048 || rows > min(BAND, 2048)) && (left_k_major || BM >= 64) && (right_k_major || BN % 64 == 0) &&
  (dtype != f8 || sums <= f8_sums) && (!PINGPONG || dtype != f8 && tiles > cu_count) &&
  (BUFFERS ? (BUFFERS > 1) == out_aligned && BN * out_bytes % 32 == 0 &&
   (2 * rows > BM || BM == 64 && CM == 1 && 4 * tiles > 3 * cu_count) &&
   (KS == 1 || rows <= 2048 || dtype == f8) && (!is_small || tiles <= 4 * cu_count) :
   (BM == 16 || 2 * rows > BM || !left_k_major) && (CM == 1 || rows > BM) && down * CM <= (BM < 64 ? 2 : 8) &&
   k > (SPLIT - 1) * KS * line &&
   tiles <= (SPLIT > 1 ? 2 : 4) * cu_count && (3 * tiles >= 2 * cu_count || BN == 32 || BN == 64))

workspace_bytes: "a_repacked ? b_room + a_room : b_repacked ? b_room : 0"

tensor_maps:
  - tensor: a
    workspace_offset: "a_repacked ? b_room : -1"
    element_bytes: in_bytes
    extents: [a_length, a_lines, a_copies]
    strides: [a_leading, "a_repacked || a_copies == 1 ? a_lines * a_leading : stride_a"]
    box: [line, "out_row_major ? left_box : right_box"]
    swizzle_bytes: 128
  - tensor: b
    workspace_offset: "b_repacked ? 0 : -1"
    element_bytes: in_bytes
    extents: [b_length, b_lines, b_copies]
    strides: [b_leading, "b_repacked || b_copies == 1 ? b_lines * b_leading : stride_b"]
    box: [line, "out_row_major ? right_box : left_box"]
    swizzle_bytes: 128
  - tensor: out
    when: BUFFERS > 1
    element_bytes: out_bytes
    extents: [columns, rows, products]
    strides: [ldc, "products == 1 ? rows * ldc : stride_c"]
    box: [chunk_bytes / out_bytes, 16]
    swizzle_bytes: chunk_bytes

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
    block: "(BM > 64 || PINGPONG ? 256 : 128) + (BUFFERS ? 128 : 32)"
    grid: ["BUFFERS ? min(tiles, cu_count / 2 * 2) : tiles / products", "BUFFERS ? 1 : products"]
    shared_bytes: KIB * 1024
