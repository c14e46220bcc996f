# Every key that a descriptor could have, and names that later releases have come to use.
family: every_key
op: [gemm]
source: every_key.hip
archs: [sm_90, "gfx9*"]
handles: [epilogue]
params:
  BM: [32, 64]
  WIDE: {values: [0, 1], default: 0}
let:
  b_block: 16 * (1 + WIDE)
  none: 0
  f4: in_bytes + out_bytes + sum_bytes
  in_bits: 8
  is_quantized: load_bytes * products * rows * columns * depth
  tiles: ceil_div(m, BM) * round_up(1, 1)
valid: BM + none >= 32 * (1 + WIDE) && simd_bytes >= 0 && shared_limit > 0
supports: on_matrix_cores && f4 == 8 && is_quantized > in_bits && k % b_block == 0
workspace_bytes: 4 * BM * b_block
clear_bytes: min(m, max(n, 4))
tensor_maps:
  - {tensor: b, when: sm == 90, element_bytes: in_bytes, extents: [k, n], strides: [ldb, n * ldb], box: [16, BM], swizzle_bytes: 64}
  - {tensor: a, when: sm == 90, workspace_offset: 1024, element_bytes: 2, extents: [k, 5, 7], strides: [k, 5 * k], box: [8, BM], images: 3, first: [-1, -2], last: 1, steps: [2, 3]}
launches:
  - {entry: prepare, when: align < 16, grid: 1, block: wave_size}
  - {grid: [tiles, cu_count], block: [BM, 2], shared_bytes: 8 * k, overlaps: sm == 90}
