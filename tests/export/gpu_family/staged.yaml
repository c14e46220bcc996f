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
  - {tensor: a, when: sm == 90 && align < 16, element_bytes: 2, extents: [k, 5, 7], strides: [k, 5 * k], box: [8, BM], images: 3, first: [-1, -2], last: 1, steps: [2, 3]}
  - {tensor: a, when: sm == 90 && align < 16, element_bytes: 2, extents: [k, 5, 7], strides: [k, 5 * k], box: [8, BM], images: 3, layers: 6, first: [0, 0, -3], last: [0, 0, 2], steps: [1, 1, 4]}
launches:
  - {entry: prepare, when: align < 16, grid: 1, block: wave_size}
  - {grid: ["ceil_div(m, BM)", cu_count, 3], block: [BM, 2], shared_bytes: 8 * k, overlaps: sm == 90}
