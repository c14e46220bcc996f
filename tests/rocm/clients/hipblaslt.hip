// hipblaslt_client TYPE OUT_TYPE TRANSPOSES M N K BATCH [bias]: one packed GEMM with the library's
// first suggestion, as a program that does not tune calls it. Prints the solution's index.
#include <cstdio>
#include <cstdlib>
#include <hipblaslt/hipblaslt-ext.hpp>
#include <hipblaslt/hipblaslt.h>
#include <map>
#include <string>

static hipblasLtMatrixLayout_t layout(hipDataType type, int rows, int columns, int32_t batch) {
    hipblasLtMatrixLayout_t made = nullptr;
    const int64_t stride = int64_t{rows} * columns;
    hipblasLtMatrixLayoutCreate(&made, type, rows, columns, rows);
    hipblasLtMatrixLayoutSetAttribute(made, HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, 4);
    hipblasLtMatrixLayoutSetAttribute(made, HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride,
                                      8);
    return made;
}

int main(int count, char **words) {
    const std::map<std::string, hipDataType> types = {
        {"f32", HIP_R_32F},    {"f16", HIP_R_16F},     {"bf16", HIP_R_16BF}, {"i8", HIP_R_8I},
        {"f8", HIP_R_8F_E4M3}, {"bf8", HIP_R_8F_E5M2}, {"i32", HIP_R_32I}};
    const auto in = types.at(words[1]), out = types.at(words[2]);
    const bool ta = words[3][0] == 'T', tb = words[3][1] == 'T', whole = in == HIP_R_8I;
    const int m = atoi(words[4]), n = atoi(words[5]), k = atoi(words[6]), batch = atoi(words[7]);

    void *x = nullptr;
    const size_t workspace_bytes = 76 << 20;
    hipblasLtHandle_t handle = nullptr;
    hipblasLtMatmulDesc_t product = nullptr;
    hipblasLtMatmulPreference_t preference = nullptr;
    if (hipMalloc(&x, workspace_bytes) || hipblasLtCreate(&handle))
        return 1;
    hipblasLtMatmulDescCreate(&product, whole ? HIPBLAS_COMPUTE_32I : HIPBLAS_COMPUTE_32F,
                              whole ? HIP_R_32I : HIP_R_32F);
    const int32_t op_a = ta ? HIPBLAS_OP_T : HIPBLAS_OP_N, op_b = tb ? HIPBLAS_OP_T : HIPBLAS_OP_N;
    hipblasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_TRANSA, &op_a, 4);
    hipblasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_TRANSB, &op_b, 4);
    if (count > 8) {
        const uint32_t epilogue = HIPBLASLT_EPILOGUE_BIAS;
        hipblasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, 4);
        hipblasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, &out, 4);
        hipblasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_BIAS_POINTER, &x, 8);
    }
    hipblasLtMatmulPreferenceCreate(&preference);
    hipblasLtMatmulPreferenceSetAttribute(preference, HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                          &workspace_bytes, 8);
    auto *a = layout(in, ta ? k : m, ta ? m : k, batch),
         *b = layout(in, tb ? n : k, tb ? k : n, batch);
    auto *c = layout(out, m, n, batch);

    hipblasLtMatmulHeuristicResult_t first;
    int found = 0;
    hipblasLtMatmulAlgoGetHeuristic(handle, product, a, b, c, c, preference, 1, &first, &found);
    if (!found)
        return 1;
    printf("%d\n", hipblaslt_ext::getIndexFromAlgo(first.algo));
    const float one = 1, zero = 0;
    const int whole_one = 1;
    return hipblasLtMatmul(handle, product, whole ? &whole_one : (const void *)&one, x, a, x, b,
                           &zero, x, c, x, c, &first.algo, x, workspace_bytes, nullptr);
}
