// The operators `linear` and `fused_linear`. A model calls them so often that they are C++; the
// other operators are Python. They use only PyTorch's stable ABI, which also compiles quickly.
#define TORCH_TARGET_VERSION 0x020a000000000000

#include "verdict.h"

#ifndef GFXTUNE_BUNDLE_CPU
#define USE_CUDA // on ROCm too
#endif

#include <array>
#include <atomic>
#include <map>
#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>
#include <torch/csrc/stable/tensor.h>

namespace {

using torch::headeronly::ScalarType;
using torch::stable::Tensor;
using Bias = std::optional<Tensor>;
using Sizes = std::vector<int64_t>;

std::atomic<int64_t> calls[2]; // that PyTorch ran, and that the bundle did

template <class... Arguments> Tensor call_aten(const char *name, const Arguments &...arguments) {
    std::array stack{torch::stable::detail::from(arguments)...};
    TORCH_ERROR_CODE_CHECK(torch_call_dispatcher(name, "", stack.data(), TORCH_ABI_VERSION));
    return torch::stable::detail::to<Tensor>(stack[0]);
}

Sizes packed_strides(const Sizes &sizes) {
    Sizes strides(sizes.size(), 1);
    for (size_t i = sizes.size() - 1; i > 0; i--)
        strides[i - 1] = strides[i] * sizes[i];
    return strides;
}

Tensor empty(const Sizes &sizes, int32_t dtype, const Tensor &beside) {
    AtenTensorHandle made = nullptr;
    int32_t device_type = 0;
    TORCH_ERROR_CODE_CHECK(aoti_torch_get_device_type(beside.get(), &device_type));
    TORCH_ERROR_CODE_CHECK(aoti_torch_empty_strided((int64_t)sizes.size(), sizes.data(),
                                                    packed_strides(sizes).data(), dtype,
                                                    device_type, beside.get_device_index(), &made));
    return Tensor(made);
}

int32_t dtype_of(const Tensor &tensor) {
    int32_t dtype = 0;
    TORCH_ERROR_CODE_CHECK(aoti_torch_get_dtype(tensor.get(), &dtype));
    return dtype;
}

// 0 for a type that a plain linear layer does not have.
int word_of(int32_t dtype) {
    if (dtype == aoti_torch_dtype_bfloat16())
        return GFXTUNE_BF16;
    if (dtype == aoti_torch_dtype_float16())
        return GFXTUNE_F16;
    if (dtype == aoti_torch_dtype_float32())
        return GFXTUNE_F32;
    return dtype == aoti_torch_dtype_float64() ? GFXTUNE_F64 : 0;
}

#ifdef GFXTUNE_BUNDLE_CPU
bool is_on_our_backend(const Tensor &tensor) {
    return tensor.is_cpu();
}

void *current_stream(int) {
    return nullptr;
}
#else
bool is_on_our_backend(const Tensor &tensor) {
    return tensor.is_cuda();
}

void *current_stream(int ordinal) {
    void *stream = nullptr;
    TORCH_ERROR_CODE_CHECK(aoti_torch_get_current_cuda_stream(ordinal, &stream));
    return stream;
}
#endif

bool are_alike(const Tensor &one, const Tensor &other) {
    return dtype_of(one) == dtype_of(other) && one.get_device_index() == other.get_device_index();
}

struct Decision {
    const gfxtune_bundle *bundle;
    Verdict verdict;
};

// Remembered, since judging an untuned problem visits every tuned one.
Decision decide(int ordinal, const gfxtune_gemm &p) {
    constexpr size_t most_remembered = 1 << 14;
    thread_local std::map<std::array<int64_t, 8>, Decision> known;
    std::array<int64_t, 8> key{p.m, p.n, p.k, p.dtype, p.layout, p.align, !p.epilogue, ordinal};
    if (auto found = known.find(key); found != known.end())
        return found->second;
    char refusal[1024];
    const gfxtune_bundle *bundle = gfxtune_torch_open(ordinal, false, refusal, sizeof refusal);
    STD_TORCH_CHECK(bundle, refusal);
    if (known.size() >= most_remembered)
        known.clear();
    return known[key] = {bundle, gfxtune_torch_judge_gemm(bundle, &p)};
}

// Gives nothing if PyTorch is to run the layer. The input is contiguous.
std::optional<Tensor> run_tuned(const Tensor &input, const Tensor &weight, const Bias &bias) {
    int32_t dtype = dtype_of(input);
    int64_t n = weight.size(0), k = weight.size(1);
    bool is_transposed = weight.stride(0) == 1 && weight.stride(1) == n;
    if (!is_on_our_backend(input) || !word_of(dtype) || !input.numel() || !n ||
        !(weight.is_contiguous() || is_transposed) ||
        (bias && (bias->dim() != 1 || bias->size(0) != n || !bias->is_contiguous())))
        return std::nullopt;
    gfxtune_gemm_buffers buffers = {};
    buffers.a = input.const_data_ptr();
    buffers.b = weight.const_data_ptr();
    buffers.bias = bias ? bias->const_data_ptr() : nullptr;
    uintptr_t addresses =
        16 | (uintptr_t)buffers.a | (uintptr_t)buffers.b | (uintptr_t)buffers.bias;
    gfxtune_gemm p = {};
    p.m = input.numel() / k;
    p.n = n;
    p.k = k;
    p.dtype = word_of(dtype);
    p.layout = weight.is_contiguous() ? GFXTUNE_RCR : GFXTUNE_RRR;
    p.epilogue = bias ? "acc+bias" : nullptr;
    p.align = (int64_t)(addresses & -addresses);

    int ordinal = std::max(input.get_device_index(), 0);
    auto [bundle, verdict] = decide(ordinal, p);
    if (!verdict.beats_vendor)
        return std::nullopt;
    auto input_sizes = input.sizes();
    Sizes sizes(input_sizes.begin(), input_sizes.end());
    sizes.back() = n;
    Tensor out = empty(sizes, dtype, input);
    buffers.out = out.mutable_data_ptr();
    // PyTorch's allocator keeps it from other streams, and alive for a recorded graph.
    std::optional<Tensor> workspace;
    if (verdict.workspace_bytes)
        workspace = empty({(int64_t)verdict.workspace_bytes}, aoti_torch_dtype_uint8(), input);
    gfxtune_status status =
        gfxtune_run_gemm(bundle, &p, &buffers, workspace ? workspace->mutable_data_ptr() : nullptr,
                         verdict.workspace_bytes, current_stream(ordinal));
    STD_TORCH_CHECK(!status, "linear: ", gfxtune_status_text(status));
    return out;
}

// The stable ABI loses the text of PyTorch's own errors, so the likely mistakes are named here.
Tensor linear(Tensor input, Tensor weight, Bias bias) {
    STD_TORCH_CHECK(weight.dim() == 2 && input.dim() > 0 && input.sizes().back() == weight.size(1),
                    "linear: the input must be [..., k] and the weight [n, k]");
    STD_TORCH_CHECK(are_alike(input, weight) && (!bias || are_alike(input, *bias)),
                    "linear: the input, weight and bias must have one dtype and device");
    if (!input.is_contiguous())
        input = torch::stable::contiguous(input);
    std::optional<Tensor> out = run_tuned(input, weight, bias);
    calls[out.has_value()].fetch_add(1, std::memory_order_relaxed);
    return out ? *out : call_aten("aten::linear", input, weight, bias);
}

// Along the first axis. `apply` lays the parts end to end, and then this copies nothing.
Tensor join(const std::vector<Tensor> &parts) {
    auto first_sizes = parts[0].sizes();
    Sizes sizes(first_sizes.begin(), first_sizes.end());
    const char *next = (const char *)parts[0].const_data_ptr();
    STD_TORCH_CHECK(!sizes.empty(), "fused_linear: a weight or bias has no axes");
    sizes[0] = 0;
    for (const Tensor &part : parts) {
        if (part.const_data_ptr() != next || !part.is_contiguous() || !are_alike(part, parts[0]) ||
            part.dim() != parts[0].dim() || !part.sizes().slice(1).equals(first_sizes.slice(1)))
            return call_aten("aten::cat", parts, int64_t{0});
        next += part.numel() * part.element_size();
        sizes[0] += part.size(0);
    }
    AtenTensorHandle whole = nullptr;
    TORCH_ERROR_CODE_CHECK(aoti_torch__reinterpret_tensor(parts[0].get(), (int64_t)sizes.size(),
                                                          sizes.data(),
                                                          packed_strides(sizes).data(), 0, &whole));
    return Tensor(whole);
}

Tensor fused_linear(Tensor input, std::vector<Tensor> weights, std::vector<Tensor> biases) {
    STD_TORCH_CHECK(!weights.empty() && (biases.empty() || biases.size() == weights.size()),
                    "fused_linear: give weights, and a bias for each or for none");
    return linear(std::move(input), join(weights), biases.empty() ? Bias() : join(biases));
}

} // namespace

// This expands NAMESPACE, which PyTorch's own macro would take literally.
#define IMPLEMENT(name_space, key)                                                                 \
    STABLE_TORCH_LIBRARY_IMPL(name_space, key, library) {                                          \
        library.impl("linear", TORCH_BOX(&linear));                                                \
        library.impl("fused_linear", TORCH_BOX(&fused_linear));                                    \
    }
IMPLEMENT(NAMESPACE, CPU)
IMPLEMENT(NAMESPACE, CUDA)

extern "C" int64_t gfxtune_torch_linear_calls(int tuned) {
    return calls[tuned != 0];
}
