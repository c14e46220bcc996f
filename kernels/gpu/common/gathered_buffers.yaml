# What <gfxtune/gpu/buffer_loader.h> needs of a grouped GEMM: a gathered factor is one buffer.
supports:
  - LOAD == 0 || a_rows == sorted || a_row_count * k * in_bits / 8 < 2147483648
  - LOAD == 0 || !has_halves || b_row_major || n * k * b_bits / 8 < 2147483648
