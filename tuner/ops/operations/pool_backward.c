// The gradient of pooling: from the output's gradient, and for a maximum its indices, to the
// input's.
#include "ops/pooling.h"

static const char *const compiled[] = {"dtype",        "out",       "layout", "mode",
                                       "spatial_axes", "count_pad", NULL};

// gfxtune_pool_backward_args, in kernels/include/gfxtune/arguments/pool_backward.h.
static const char *const arguments[] = {"a", "out",  "indices", "workspace",       "n",
                                        "c", "size", "window",  SLIDING_ARGUMENTS, NULL};

enum { A, OUT, INDICES };

static const TensorRow tensors[] = {
    {"a", TENSOR_INPUT, "dtype"},
    {"out", TENSOR_OUTPUT, "out"},
    {"indices", TENSOR_INPUT, "i32", "mode == max", FILL_INDICES},
    {0},
};

static void shape(const Problem *problem, Tensor *list) {
    int64_t n = problem_integer(problem, "n"), c = problem_integer(problem, "c");
    list[A].view = list[INDICES].view = image_view(problem, n, c, "out_size", "layout");
    list[OUT].view = image_view(problem, n, c, "size", "layout");
}

const OpTable pool_backward_operation = {
    .name = "pool_backward",
    .fields = pooling_fields,
    .definitions = pooling_definitions,
    .rules = pooling_rules,
    .tensors = tensors,
    .compiled = compiled,
    .arguments = arguments,
    .work = {"n * size", "c", "ceil_div(window, stride)", "1", "min(align, c % 8 == 0 ? 16 : 1)"},
    .special_cases = {AXES_DIFFER},
    .shape = shape,
    .flops = pooling_flops,
};
