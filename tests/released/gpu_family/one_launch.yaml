{family: one_launch, op: gemm, source: every_key.hip, entry: kernel, grid: m, block: 64, shared_bytes: 256, overlaps: 0}
