name: llm-grid
description: A grid of linear layers, from which an exported table learns to answer for other sizes.

defaults:
  op: gemm
  dtype: bf16
  layout: rcr
  m: [1, 16, 32, 64, 96, 128, 192, 256, 384, 640, 1024, 2048, 4096]

problems:
  - name: llama-3.2-1b
    shapes: [{n: 3072, k: 2048}, {n: 2048, k: 2048}, {n: 16384, k: 2048}, {n: 2048, k: 8192}]
  - name: llama-3-8b
    shapes: [{n: 6144, k: 4096}, {n: 4096, k: 4096}, {n: 28672, k: 4096}, {n: 4096, k: 14336}]
  - name: llama-3-70b-tp8
    shapes: [{n: 1280, k: 8192}, {n: 8192, k: 1024}, {n: 7168, k: 8192}, {n: 8192, k: 3584}]
