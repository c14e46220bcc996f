// A GEMM that knows nothing of gfxtune: a template, another kernel, and their host code.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <stdio.h>

__device__ float blend(float sum, float alpha, float old, float beta);

namespace mine {

template <int BM, int BN, int THREADS>
__global__ void __launch_bounds__(THREADS)
    tiled(int m, int n, int k, float alpha, const float *a, const float *b, float beta, float *c) {
    __shared__ float column[BM];
    int row = blockIdx.y * BM + threadIdx.x / BN, at = blockIdx.x * BN + threadIdx.x % BN;
    float sum = 0;
    for (int p = 0; p < k; p++) {
        if (threadIdx.x < BM)
            column[threadIdx.x] = a[min((int)(blockIdx.y * BM + threadIdx.x), m - 1) * k + p];
        __syncthreads();
        sum += column[threadIdx.x / BN] * b[min(at, n - 1) * k + p];
        __syncthreads();
    }
    if (row < m && at < n)
        c[row * n + at] = blend(sum, alpha, c[row * n + at], beta);
}

} // namespace mine

__global__ void widen(const __half *from, float *to) {
    to[threadIdx.x] = __half2float(from[threadIdx.x]);
}

void run(int n, const float *a, const float *b, float *c, hipStream_t stream) {
    mine::tiled<8, 8, 64><<<dim3(n / 8, n / 8), 64, 0, stream>>>(n, n, n, 1, a, b, 0, c);
    if (hipGetLastError() != hipSuccess)
        fprintf(stderr, "the launch failed\n");
}
