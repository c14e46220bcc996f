# What the families on conv_lowered.hip share. Their parameters are as in matrix_loop.yaml.
source: ../conv_lowered.hip
extends: ../../common/conv_lowering.yaml

let:
  width: KB / in_bytes
  tile_rows: "out_row_major ? BM : BN"
  tile_columns: "out_row_major ? BN : BM"
  granule: "for_weight ? run : tile_columns"
  threads: WM * WN * wave_size
  workgroups: tiles
  uses_fma: dtype == f32 && !on_matrix_cores   # whose tiles are padded
  ring: STAGES * (BM + BN + 8 * uses_fma) * KB
  dynamic_shared_bytes: max(ring, WM * 16 * (BN + 8) * sum_bytes)

valid:
  - STAGES * (BM + BN) * KB <= shared_limit

supports:
  - on_matrix_cores || uses_fma && KB == 64
  - BM * BN * sum_bytes <= 16384 * WM * WN

worth_trying:
  - "for_weight ? BM == 32 || BM < 2 * bundle_k : tile_columns == 32 || tile_columns < 2 * kept"
