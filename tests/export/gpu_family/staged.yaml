# Uses every part of a launch plan.
family: staged
op: gemm
source: staged.hip
archs: [gfx90a, sm_90]
params: {BM: [32]}
workspace_bytes: 4096
clear_bytes: 4 * m
tensor_maps:
  - {tensor: b, when: sm == 90, element_bytes: in_bytes, extents: [k, n], strides: [ldb, n * ldb], box: [16, BM], swizzle_bytes: 64}
  - {tensor: a, when: sm == 90 && align < 16, workspace_offset: 1024, element_bytes: 1, extents: k, box: 16}
launches:
  - {entry: prepare, when: align < 16, grid: 1, block: wave_size}
  - {grid: ["ceil_div(m, BM)", cu_count, 3], block: [BM, 2], shared_bytes: 8 * k, overlaps: sm == 90}
