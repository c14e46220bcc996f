# Makes a family that extends quantized.yaml into one of grouped GEMM. It goes last under `extends`.
extends: [../../gpu/common/grouped.yaml, ../../gpu/common/gathered_buffers.yaml]

params:
  BM: [16, 32, 64, 128, 256]

let:
  dies: XCDS
