// Composable Kernel's grouped convolutions, in all three directions.
#include "instances.hpp"

extern "C" {
#include "../conv_call.h"
}

#include <ck/library/tensor_operation_instance/gpu/grouped_convolution_backward_data.hpp>
#include <ck/library/tensor_operation_instance/gpu/grouped_convolution_backward_weight.hpp>
#include <ck/library/tensor_operation_instance/gpu/grouped_convolution_forward.hpp>

using namespace ck::tensor_layout::convolution;

template <size_t Count> static std::array<ck::index_t, Count> narrowed(const int64_t *values) {
    std::array<ck::index_t, Count> result;
    std::transform(values, values + Count, result.begin(), narrow);
    return result;
}

// The library's tensors have the group as an axis of its own, in front.
template <int Axes> struct GroupedImage {
    const char *tensor;
    std::array<ck::index_t, 3 + Axes> extents, strides;

    GroupedImage(const Image &image, int grouped_axis, int64_t groups) : tensor(image.tensor) {
        std::transform(image.extents, image.extents + 2 + Axes, extents.begin() + 1, narrow);
        std::transform(image.strides, image.strides + 2 + Axes, strides.begin() + 1, narrow);
        extents[0] = narrow(groups);
        extents[1 + grouped_axis] /= extents[0];
        strides[0] = narrow(extents[1 + grouped_axis] * image.strides[grouped_axis]);
    }
};

template <class T, int Axes, class X, class W, class Y>
static bool offer_layout(const gfxtune_host *host, const ConvCall &call) {
    using None = ck::Tuple<>;
    using Same = PassThrough;
    const int64_t groups = host->integer(host, "groups", 0);
    const GroupedImage<Axes> x(call.images[IMAGE_X], 1, groups), w(call.images[IMAGE_W], 0, groups),
        y(call.images[IMAGE_Y], 1, groups);
    const auto stride = narrowed<Axes>(call.stride), dilation = narrowed<Axes>(call.dilation);
    const auto pad = narrowed<Axes>(call.pad), pad_end = narrowed<Axes>(call.pad_end);
    const auto at = [=](const GroupedImage<Axes> &image) {
        return tensor_address(host, image.tensor);
    };
    // Forward and backward data differ only in which image they read.
    const auto from_to = [=](const GroupedImage<Axes> &in, const GroupedImage<Axes> &out) {
        return [=](auto &instance, int /*split*/) {
            return instance.MakeArgumentPointer(
                at(in), at(w), {}, at(out), in.extents, in.strides, w.extents, w.strides, {}, {},
                out.extents, out.strides, stride, dilation, pad, pad_end, {}, {}, {});
        };
    };
    if (call.direction == FORWARD)
        return offer_instances<device::DeviceGroupedConvFwdMultipleABD<Axes, X, W, None, Y, T, T,
                                                                       None, T, Same, Same, Same>>(
            host, from_to(x, y));
    if (call.direction == BACKWARD_DATA)
        return offer_instances<device::DeviceGroupedConvBwdDataMultipleD<
            Axes, Y, W, None, X, T, T, None, T, Same, Same, Same>>(host, from_to(y, x));
    return offer_instances<
        device::DeviceGroupedConvBwdWeight<Axes, X, W, Y, T, T, T, Same, Same, Same>>(
        host,
        [=](auto &instance, int split) {
            return instance.MakeArgumentPointer(at(x), at(w), at(y), x.extents, x.strides,
                                                w.extents, w.strides, y.extents, y.strides, stride,
                                                dilation, pad, pad_end, {}, {}, {}, split);
        },
        {1, 4, 16, 64});
}

bool list_conv(const gfxtune_host *host) {
    const ConvCall call = conv_call_read(host);
    const bool channels_last = field_is(host, "layout", "nhwc");
    return for_dtype(host, [&]<class T>(T) {
        if (call.axes == 2)
            return channels_last ? offer_layout<T, 2, NHWGC, GKYXC, NHWGK>(host, call)
                                 : offer_layout<T, 2, NGCHW, GKCYX, NGKHW>(host, call);
        return channels_last ? offer_layout<T, 3, NDHWGC, GKZYXC, NDHWGK>(host, call)
                             : offer_layout<T, 3, NGCDHW, GKCZYX, NGKDHW>(host, call);
    });
}
