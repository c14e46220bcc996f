# What the GEMM families on cdna.hip share: the limits of buffer loads.
op: gemm
extends: [tiles.yaml, ../../gpu/common/buffer_loads.yaml]
handles: [b_packing]

let:
  # A factor that is not k-major is transposed in registers. That takes many with narrow elements,
  # most of all if a wave's side is no power of two. gfx908 has the fewest to spare.
  transposes: in_bytes <= 2 && (!a_row_major || b_row_major)
  sides_are_powers: 1024 % wave_m == 0 && 1024 % wave_n == 0
  transposing_spills: >-
    transposes && (registers_are_pooled ? !sides_are_powers && wave_m * wave_n > 3072 * in_bytes :
    in_bytes == 1 && (BM * BN > 8192 || !sides_are_powers))

supports:
  - "!transposing_spills"
  - LOAD > 0 || b_packing != aiter
  - lines_end_on_16_bytes
  - tile_spans_under_2_gib

worth_trying:
  - BM >= 64 || rows <= 128
