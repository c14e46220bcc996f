family: library
op: gemm
source: [src/scale.c, src/multiply.c]
include_dirs: [include]
flags: [-O1]
entry: multiply
arguments: [i32 m, i32 n, i32 k, f32 alpha, a, b, f32 beta, out, u64 ldc]
params: {DEPTH: [8]}
