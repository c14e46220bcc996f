# What <gfxtune/gpu/buffer_loader.h> needs of a GEMM.
let:
  lines_end_on_16_bytes: >-
    (a_row_major ? k : m) * in_bits % 128 == 0 && (b_row_major ? n : k) * b_bits % 128 == 0
  tile_spans_under_2_gib: max(lda, ldb) * in_bytes * max(256, KB / in_bytes) < 2147483648
