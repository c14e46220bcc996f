// Composable Kernel's pooling over two axes.
#include "instances.hpp"

#include <ck/library/tensor_operation_instance/gpu/pool2d_fwd.hpp>

using Values = std::vector<ck::index_t>;

static Values read_axes(const gfxtune_host *host, const char *field) {
    return {narrow(host->integer(host, field, 0)), narrow(host->integer(host, field, 1))};
}

// Extents are in the order n, c, h, w, whatever the layout.
static Values channels_last_strides(const Values &extents) {
    const int64_t row = int64_t{extents[1]} * extents[3];
    return {narrow(row * extents[2]), 1, narrow(row), extents[1]};
}

template <class T, ck::ReduceTensorOp Reduction> static bool offer_mode(const gfxtune_host *host) {
    using ck::tensor_layout::convolution::NHWC;
    const Values size = read_axes(host, "size"), window = read_axes(host, "window");
    const Values stride = read_axes(host, "stride"), dilation = read_axes(host, "dilation");
    const Values pad = read_axes(host, "pad"), pad_end = read_axes(host, "pad_end");
    Values in = {narrow(host->integer(host, "n", 0)), narrow(host->integer(host, "c", 0))},
           out = in;
    for (int i = 0; i < 2; i++) {
        in.push_back(size[i]);
        const int reach = dilation[i] * (window[i] - 1) + 1;
        out.push_back((size[i] + pad[i] + pad_end[i] - reach) / stride[i] + 1);
    }
    const Values in_strides = channels_last_strides(in), out_strides = channels_last_strides(out);
    return offer_instances<
        device::DevicePoolFwd<4, 2, T, T, int32_t, NHWC, NHWC, Reduction, false>>(
        host, [=](auto &instance, int /*split*/) {
            return instance.MakeArgumentPointer(
                tensor_address(host, "a"), tensor_address(host, "out"), nullptr, in, window, out,
                in_strides, out_strides, out_strides, stride, dilation, pad, pad_end, {2, 3});
        });
}

bool list_pool(const gfxtune_host *host) {
    if (!host->integer(host, "size", 1) || host->integer(host, "size", 2) ||
        !field_is(host, "layout", "nhwc"))
        return host->fail(host, "needs two axes and layout=nhwc");
    // Its indices count from the start of the whole tensor, and ours from that of a plane.
    for (const char *field : {"indices", "propagate_nan", "ceil_mode"})
        if (field_is(host, field, "true"))
            return host->fail(host, "needs %s=false", field);
    const bool is_max = field_is(host, "mode", "max");
    const bool is_padded =
        read_axes(host, "pad") != Values{0, 0} || read_axes(host, "pad_end") != Values{0, 0};
    if (!is_max && is_padded && !field_is(host, "count_pad", "true"))
        return host->fail(host, "needs count_pad=true for a padded average");
    return for_dtype(host, [&]<class T>(T) {
        return is_max ? offer_mode<T, ck::ReduceTensorOp::MAX>(host)
                      : offer_mode<T, ck::ReduceTensorOp::AVG>(host);
    });
}
