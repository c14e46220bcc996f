# What the GEMM families on cdna.hip share: the limits of buffer loads.
op: gemm
extends: [tiles.yaml, ../../gpu/common/buffer_loads.yaml]
handles: [b_packing]

supports:
  - LOAD > 0 || b_packing != aiter
  - lines_end_on_16_bytes
  - tile_spans_under_2_gib

worth_trying:
  - BM >= 64 || rows <= 128
