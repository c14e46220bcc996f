// One plain function for ctypes to call, so that Python needs no copy of the table's structs.
#include "gfxtune_bundle.h"

int linear(const gfxtune_bundle *bundle, int64_t m, int64_t n, int64_t k, const void *input,
           const void *weight, void *output, void *workspace, size_t bytes, void *stream) {
    gfxtune_gemm problem = {.m = m, .n = n, .k = k, .dtype = GFXTUNE_BF16};
    gfxtune_gemm_buffers buffers = {.a = input, .b = weight, .out = output};
    return gfxtune_run_gemm(bundle, &problem, &buffers, workspace, bytes, stream);
}
