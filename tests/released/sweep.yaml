problems:
  - {op: gemm, name: linear, m: [8, 16], n: 24, k: 32}
  - {op: gemm, m: 8, n: 24, k: 32, dtype: bf16, epilogue: "relu(acc + bias)"}
  - {op: conv, n: 1, c: 4, k: 4, size: 6x6, filter: 3, pad: 1}
  - {op: pool, n: 1, c: 4, size: 6x6, window: 2, stride: 2, indices: true}
  - {op: contraction, m: 2x3, n: 2x3, k: 2x2, beta: 1}
