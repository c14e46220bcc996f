family: tiled
op: gemm
source: [tiled.hip, blend.hip]
flags: [-ffast-math]
entry: mine::tiled<BM, 16, THREADS>
arguments: [i32 m, i32 n, i32 k, f32 alpha, a, b, f32 beta, out]
params: {BM: [4]}
let: {THREADS: 16 * BM}
grid: [ceil_div(n, 16), ceil_div(m, BM)]
block: THREADS
