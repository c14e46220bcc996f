# Grouped GEMM in the types that the matrix cores take.
family: grouped_cdna
extends: [common/quantized.yaml, common/grouped.yaml]

valid:
  - BM * BN <= 32768 || registers_are_pooled
  - BM * BN <= 32768 || STAGES == 1 || LOAD == 2   # two slots and waiting loads spill

supports:
  # gfx950's deep instruction for f8 doubles the operands, and then the tallest tiles spill.
  - dtype != f8 || shared_limit == 65536 || LOAD == 2 || BM < 256
