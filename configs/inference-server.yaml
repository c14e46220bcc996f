name: inference-server
description: The large GEMMs of a batched inference server, each added to its output.

anchors:
  shapes: &shapes
    - {m: 16384, n: 16384, k: 16384}
    - {m: 8192, n: 43008, k: 14336}
    - {m: 8192, n: 14336, k: 14336}
    - {m: 8192, n: 57344, k: 14336}
    - {m: 8192, n: 14336, k: 57344}
    - {m: 8192, n: 9216, k: 9216}
    - {m: 8192, n: 36864, k: 9216}
    - {m: 8192, n: 9216, k: 36864}
    - {m: 8192, n: 22016, k: 8192}
    - {m: 8192, n: 8192, k: 22016}
    - {m: 8192, n: 8192, k: 8192}
    - {m: 8192, n: 28672, k: 8192}
    - {m: 8192, n: 8192, k: 28672}

defaults: {op: gemm, layout: [rrr, rcr], alpha: 1, beta: 1}

problems:
  - {name: f16, dtype: f16, shapes: *shapes}
  - {name: f16-to-f32, dtype: f16, out: f32, shapes: *shapes}
  - {name: f32, dtype: f32, shapes: *shapes}
  - {name: i8, dtype: i8, shapes: *shapes}
