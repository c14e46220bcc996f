family: avx512
extends: ../common/simd.yaml

params:
  VB: {values: [64], default: 64}
  MR: [1, 8, 12]
  NR: [16, 24, 32, 48, 64]

let:
  sums_bytes: 24 * VB   # the registers that hold sums
