// rocblas_client ENTRY TYPE OUT_TYPE TRANSPOSES M N K BATCH: one packed GEMM, as a program calls
// it. ENTRY is gemm or gemm_ex, or either with strided_batched.
#include <cstdlib>
#include <hip/hip_runtime_api.h>
#include <map>
#include <rocblas/rocblas.h>
#include <string>

int main(int /*count*/, char **words) {
    const std::map<std::string, rocblas_datatype> types = {
        {"f64", rocblas_datatype_f64_r}, {"f32", rocblas_datatype_f32_r},
        {"f16", rocblas_datatype_f16_r}, {"bf16", rocblas_datatype_bf16_r},
        {"i8", rocblas_datatype_i8_r},   {"i32", rocblas_datatype_i32_r}};
    const std::string entry = words[1], type = words[2];
    const auto in = types.at(type), out = types.at(words[3]);
    const auto compute = types.at(type == "i8" ? "i32" : type == "f64" ? "f64" : "f32");
    const bool ta = words[4][0] == 'T', tb = words[4][1] == 'T';
    const auto op_a = ta ? rocblas_operation_transpose : rocblas_operation_none;
    const auto op_b = tb ? rocblas_operation_transpose : rocblas_operation_none;
    const int m = atoi(words[5]), n = atoi(words[6]), k = atoi(words[7]), batch = atoi(words[8]);
    const int lda = ta ? k : m, ldb = tb ? n : k;

    const double one64 = 1, zero64 = 0;
    const float one32 = 1, zero32 = 0;
    const int whole = 1;
    const void *alpha = type == "f64" ? &one64 : type == "i8" ? &whole : (const void *)&one32;
    double *x = nullptr;
    rocblas_handle handle = nullptr;
    if (hipMalloc(&x, 1 << 20) || rocblas_create_handle(&handle))
        return 1;
    auto *y = reinterpret_cast<float *>(x);

    if (entry == "gemm_ex")
        return rocblas_gemm_ex(handle, op_a, op_b, m, n, k, alpha, x, in, lda, x, in, ldb, &zero64,
                               x, out, m, x, out, m, compute, rocblas_gemm_algo_standard, 0, 0);
    if (entry == "gemm_strided_batched_ex")
        return rocblas_gemm_strided_batched_ex(
            handle, op_a, op_b, m, n, k, alpha, x, in, lda, m * k, x, in, ldb, n * k, &zero64, x,
            out, m, m * n, x, out, m, m * n, batch, compute, rocblas_gemm_algo_standard, 0, 0);
    if (entry == "gemm" && type == "f32")
        return rocblas_sgemm(handle, op_a, op_b, m, n, k, &one32, y, lda, y, ldb, &zero32, y, m);
    if (entry == "gemm")
        return rocblas_dgemm(handle, op_a, op_b, m, n, k, &one64, x, lda, x, ldb, &zero64, x, m);
    if (type == "f32")
        return rocblas_sgemm_strided_batched(handle, op_a, op_b, m, n, k, &one32, y, lda, m * k, y,
                                             ldb, n * k, &zero32, y, m, m * n, batch);
    return rocblas_dgemm_strided_batched(handle, op_a, op_b, m, n, k, &one64, x, lda, m * k, x, ldb,
                                         n * k, &zero64, x, m, m * n, batch);
}
