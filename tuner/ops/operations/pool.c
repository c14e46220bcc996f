// Max and average pooling.
#include "ops/pooling.h"

static const char *const compiled[] = {"dtype",         "out",          "layout",
                                       "mode",          "spatial_axes", "indices",
                                       "propagate_nan", "count_pad",    NULL};

// gfxtune_pool_args, in kernels/include/gfxtune/arguments/pool.h.
static const char *const arguments[] = {"a", "out",  "indices", "workspace",       "n",
                                        "c", "size", "window",  SLIDING_ARGUMENTS, NULL};

enum { A, OUT, INDICES };

static const TensorRow tensors[] = {
    {"a", TENSOR_INPUT, "dtype"},
    {"out", TENSOR_OUTPUT, "out"},
    {"indices", TENSOR_OUTPUT, "i32", "indices"},
    {0},
};

static void shape(const Problem *problem, Tensor *list) {
    int64_t n = problem_integer(problem, "n"), c = problem_integer(problem, "c");
    list[A].view = image_view(problem, n, c, "size", "layout");
    list[OUT].view = list[INDICES].view = image_view(problem, n, c, "out_size", "layout");
}

const OpTable pool_operation = {
    .name = "pool",
    .rank = 3,
    .fields = pooling_fields,
    .definitions = pooling_definitions,
    .rules = pooling_rules,
    .tensors = tensors,
    .compiled = compiled,
    .arguments = arguments,
    .work = {"n * out_size", "c", "window", "1", "min(align, c % 8 == 0 ? 16 : 1)"},
    .special_cases = {AXES_DIFFER},
    .shape = shape,
    .flops = pooling_flops,
};
