// miopen_client DIRECTION TYPE LAYOUT N C K GROUPS PAD STRIDE FILTER SIZE...: prints the id of the
// solver that MIOpen picks in its immediate mode, then by its Find, and the time that it expects.
//
// miopen_client solvers: prints each convolution solver's id, name and algorithm.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <miopen/miopen.h>
#include <string>
#include <vector>

// From MIOpen's C++ interior, which Debian's build exports.
namespace miopen::solver {
enum class Primitive { Invalid, Convolution };
struct Id {
    uint64_t value;
    bool is_valid;
    std::string ToString() const;
};
const std::vector<Id> &GetSolversByPrimitive(Primitive primitive);
} // namespace miopen::solver

static int print_solvers() {
    static const char *const names[] = {"GEMM", "Direct", "FFT", "Winograd", "", "ImplicitGEMM"};
    using namespace miopen::solver;
    for (const Id &id : GetSolversByPrimitive(Primitive::Convolution)) {
        miopenConvAlgorithm_t algorithm{};
        miopenGetSolverIdConvAlgorithm(id.value, &algorithm);
        printf("{%lu, \"%s\", \"%s\"}\n", id.value, id.ToString().c_str(), names[algorithm]);
    }
    return 0;
}

static miopenTensorDescriptor_t tensor(miopenDataType_t type, bool channels_last, int count,
                                       int channels, std::vector<int> extents) {
    const auto last = extents.size() == 3 ? miopenTensorNDHWC : miopenTensorNHWC;
    const auto first = extents.size() == 3 ? miopenTensorNCDHW : miopenTensorNCHW;
    extents.insert(extents.begin(), {count, channels});
    miopenTensorDescriptor_t made = nullptr;
    miopenCreateTensorDescriptor(&made);
    miopenSetNdTensorDescriptorWithLayout(made, type, channels_last ? last : first, extents.data(),
                                          (int)extents.size());
    return made;
}

int main(int count, char **words) {
    if (count == 2)
        return print_solvers();
    const std::map<std::string, miopenDataType_t> types = {
        {"f32", miopenFloat}, {"f16", miopenHalf}, {"bf16", miopenBFloat16}, {"i8", miopenInt8}};
    const std::string direction = words[1];
    const auto type = types.at(words[2]);
    const bool last = std::string(words[3]) == "nhwc";
    const int n = atoi(words[4]), c = atoi(words[5]), k = atoi(words[6]), groups = atoi(words[7]);
    const int axes = count - 11;
    std::vector<int> pad(axes, atoi(words[8])), stride(axes, atoi(words[9])), dilation(axes, 1);
    std::vector<int> filter(axes, atoi(words[10])), size, out_size;
    for (int i = 0; i < axes; i++) {
        size.push_back(atoi(words[11 + i]));
        out_size.push_back((size[i] + 2 * pad[i] - filter[i]) / stride[i] + 1);
    }

    miopenHandle_t handle = nullptr;
    miopenConvolutionDescriptor_t window = nullptr;
    miopenCreate(&handle);
    miopenCreateConvolutionDescriptor(&window);
    miopenInitConvolutionNdDescriptor(window, axes, pad.data(), stride.data(), dilation.data(),
                                      miopenConvolution);
    miopenSetConvolutionGroupCount(window, groups);
    auto *x = tensor(type, last, n, c, size), *w = tensor(type, last, k, c / groups, filter);
    auto *y = tensor(type == miopenInt8 ? miopenInt32 : type, last, n, k, out_size);

    miopenConvSolution_t listed{};
    miopenProblemDirection_t way = miopenProblemDirectionForward;
    size_t found = 0;
    if (direction == "fwd") {
        miopenConvolutionForwardGetSolution(handle, w, x, window, y, 1, &found, &listed);
    } else if (direction == "bwd_data") {
        way = miopenProblemDirectionBackward;
        miopenConvolutionBackwardDataGetSolution(handle, y, w, window, x, 1, &found, &listed);
    } else {
        way = miopenProblemDirectionBackwardWeights;
        miopenConvolutionBackwardWeightsGetSolution(handle, y, x, window, w, 1, &found, &listed);
    }

    miopenProblem_t problem = nullptr;
    miopenSolution_t best = nullptr;
    uint64_t by_find = 0;
    miopenCreateConvProblem(&problem, window, way);
    miopenSetProblemTensorDescriptor(problem, miopenTensorConvolutionX, x);
    miopenSetProblemTensorDescriptor(problem, miopenTensorConvolutionW, w);
    miopenSetProblemTensorDescriptor(problem, miopenTensorConvolutionY, y);
    if (miopenFindSolutions(handle, problem, nullptr, &best, &found, 1) || !found)
        return 1;
    miopenGetSolutionSolverId(best, &by_find);
    printf("%lu %lu %g\n", listed.solution_id, by_find, listed.time);
}
