family: avx2
extends: ../common/simd.yaml

params:
  VB: {values: [32], default: 32}
  MR: [1, 4, 6]
  NR: [8, 12, 16, 24, 32]

let:
  sums_bytes: 12 * VB   # the registers that hold sums
