// Composable Kernel's universal and batched GEMMs.
#include "instances.hpp"

extern "C" {
#include "../blas_product.h"
}

#include <ck/library/tensor_operation_instance/gpu/batched_gemm.hpp>
#include <ck/library/tensor_operation_instance/gpu/gemm_universal.hpp>

using ck::tensor_layout::gemm::ColumnMajor;
using ck::tensor_layout::gemm::RowMajor;

// The library's output is row-major, which is BLAS's transposed. So its A is BLAS's B.
template <class T, class ALayout, class BLayout>
static bool offer_layout(const gfxtune_host *host, const BlasProduct &call) {
    const BlasOperand a = call.b, b = call.a, out = call.out;
    // Only the batched interface has f32.
    if (call.batch == 1 && !std::is_same_v<T, float>)
        return offer_instances<device::DeviceGemmV2<ALayout, BLayout, RowMajor, T, T, T,
                                                    PassThrough, PassThrough, PassThrough>>(
            host,
            [=](auto &instance, int split) {
                return instance.MakeArgumentPointer(
                    tensor_address(host, a.tensor), tensor_address(host, b.tensor),
                    tensor_address(host, "out"), call.n, call.m, call.k, a.leading, b.leading,
                    out.leading, split, {}, {}, {});
            },
            {1, 2, 4, 8});
    return offer_instances<device::DeviceBatchedGemm<ALayout, BLayout, RowMajor, T, T, T,
                                                     PassThrough, PassThrough, PassThrough>>(
        host, [=](auto &instance, int /*split*/) {
            return instance.MakeArgumentPointer(
                tensor_address(host, a.tensor), tensor_address(host, b.tensor),
                tensor_address(host, "out"), call.n, call.m, call.k, a.leading, b.leading,
                out.leading, narrow(a.stride), narrow(b.stride), narrow(out.stride), call.batch, {},
                {}, {});
        });
}

bool list_gemm(const gfxtune_host *host) {
    BlasProduct call;
    if (host->real(host, "alpha") != 1 || host->real(host, "beta") != 0)
        return host->fail(host, "needs alpha=1 and beta=0");
    return blas_product_read(&call, host) && for_dtype(host, [&]<class T>(T) {
               if (call.b.transposed)
                   return call.a.transposed ? offer_layout<T, ColumnMajor, ColumnMajor>(host, call)
                                            : offer_layout<T, ColumnMajor, RowMajor>(host, call);
               return call.a.transposed ? offer_layout<T, RowMajor, ColumnMajor>(host, call)
                                        : offer_layout<T, RowMajor, RowMajor>(host, call);
           });
}
