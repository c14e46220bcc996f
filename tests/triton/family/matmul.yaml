family: matmul
op: gemm
source: matmul.py
entry: matmul
params: {BM: [32], BN: [32, 64], BK: [32], num_warps: [2], NUM_STAGES: [2]}
arguments: [a, b, null, out, i32 m, i32 n, i32 k, i32 lda, i32 1, i32 ldb, i32 ldc, f32 alpha]
supports: [dtype == f16 || dtype == bf16, layout == rcr]
grid: [ceil_div(m, BM), ceil_div(n, BN)]
tile: [BM, BN]
