// Composable Kernel's contractions: `scale` when beta is 0, and otherwise `bilinear`.
#include "instances.hpp"

#include <ck/library/tensor_operation_instance/gpu/contraction_bilinear.hpp>
#include <ck/library/tensor_operation_instance/gpu/contraction_scale.hpp>

using ck::tensor_operation::element_wise::Bilinear;
using ck::tensor_operation::element_wise::Scale;

struct ModeTensor {
    std::vector<ck::index_t> extents, strides;
};

// The library has instances for 2 and for 6 axes in each mode, so a mode with fewer gets axes of
// extent 1 in front.
static ModeTensor read_tensor(const gfxtune_host *host, int rank, const char *strides,
                              std::initializer_list<const char *> modes) {
    ModeTensor tensor;
    int place = 0;
    for (const char *mode : modes) {
        int count = 0;
        while (host->integer(host, mode, count))
            count++;
        for (int axis = count - rank; axis < count; axis++) {
            tensor.extents.push_back(axis < 0 ? 1 : narrow(host->integer(host, mode, axis)));
            tensor.strides.push_back(axis < 0 ? 0 : narrow(host->integer(host, strides, place++)));
        }
    }
    return tensor;
}

template <class T, class Sum, int Rank> static bool offer_rank(const gfxtune_host *host) {
    const ModeTensor a = read_tensor(host, Rank, "a_strides", {"m", "k"});
    const ModeTensor b = read_tensor(host, Rank, "b_strides", {"n", "k"});
    const ModeTensor c = read_tensor(host, Rank, "c_strides", {"m", "n"});
    const ModeTensor out = read_tensor(host, Rank, "out_strides", {"m", "n"});
    const auto alpha = static_cast<float>(host->real(host, "alpha"));
    const auto beta = static_cast<float>(host->real(host, "beta"));
    const auto at = [=](const char *tensor) { return tensor_address(host, tensor); };
    if (beta == 0)
        return offer_instances<device::DeviceContractionMultipleD<
            Rank, Rank, Rank, T, T, ck::Tuple<>, T, PassThrough, PassThrough, Scale, Sum>>(
            host, [=](auto &instance, int /*split*/) {
                return instance.MakeArgumentPointer(at("a"), at("b"), {}, at("out"), a.extents,
                                                    a.strides, b.extents, b.strides, {}, {},
                                                    out.extents, out.strides, {}, {}, Scale{alpha});
            });
    return offer_instances<device::DeviceContractionMultipleD<
        Rank, Rank, Rank, T, T, ck::Tuple<T>, T, PassThrough, PassThrough, Bilinear, Sum>>(
        host, [=](auto &instance, int /*split*/) {
            return instance.MakeArgumentPointer(
                at("a"), at("b"), {at("c")}, at("out"), a.extents, a.strides, b.extents, b.strides,
                {c.extents}, {c.strides}, out.extents, out.strides, {}, {}, Bilinear{alpha, beta});
        });
}

template <class T, class Sum> static bool offer_type(const gfxtune_host *host) {
    const bool has_many_axes =
        host->integer(host, "m", 2) || host->integer(host, "n", 2) || host->integer(host, "k", 2);
    return has_many_axes ? offer_rank<T, Sum, 6>(host) : offer_rank<T, Sum, 2>(host);
}

bool list_contraction(const gfxtune_host *host) {
    if (!field_is(host, "dtype", "f64"))
        return for_dtype(host, [&]<class T>(T) { return offer_type<T, float>(host); });
    for (const char *field : {"alpha", "beta"})
        if (host->real(host, field) != static_cast<float>(host->real(host, field)))
            return host->fail(host, "needs %s to be exact in f32", field);
    return offer_type<double, double>(host);
}
