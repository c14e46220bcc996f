#include "ops/window.h"

#include "ops/dtype.h"

const Word image_layouts[] = {{"nhwc", GFXTUNE_NHWC}, {"nchw", GFXTUNE_NCHW}, {0}};

static double value_on(const Problem *problem, const char *field, int axis) {
    int64_t values[GFXTUNE_MAX_RANK];
    problem_axes(problem, field, values);
    return (double)values[axis];
}

static bool validate_axis(Problem *problem, const char *window, int axis, Error *error) {
    static const char *const lengths[] = {"size", "pad", "pad_end", "stride", "dilation", NULL};
    for (const char *const *name = lengths; *name; name++)
        if (value_on(problem, *name, axis) >= LARGEST_DIMENSION / 4)
            return problem_refuse(problem, *name, error, "too large: each axis must be below 2^29");
    double padded = value_on(problem, "size", axis) + value_on(problem, "pad", axis) +
                    value_on(problem, "pad_end", axis);
    double reach = value_on(problem, "dilation", axis) * (value_on(problem, window, axis) - 1) + 1;
    return reach <= padded ||
           problem_refuse(problem, window, error,
                          "spans %.0f on axis %d, more than the padded input's %.0f", reach, axis,
                          padded);
}

static int out_sizes(const Problem *problem, int64_t sizes[GFXTUNE_MAX_RANK]) {
    static const char *const names[] = {"out_size_0", "out_size_1", "out_size_2"};
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = problem_integer(problem, names[axis]);
    return (int)problem_integer(problem, "spatial_axes");
}

bool window_validate(Problem *problem, const char *window, Error *error) {
    for (int axis = 0; axis < problem_integer(problem, "spatial_axes"); axis++)
        if (!validate_axis(problem, window, axis, error))
            return false;
    double images = (double)problem_integer(problem, "n"),
           channels = (double)problem_integer(problem, "c");
    if (images >= LARGEST_DIMENSION || channels >= LARGEST_DIMENSION)
        return problem_refuse(problem, images > channels ? "n" : "c", error,
                              "too large: it must be below 2^31");
    if (!problem_limit_product(problem, "size", images, LARGEST_DIMENSION, error) ||
        !problem_limit_product(problem, window, 1, LARGEST_DIMENSION, error))
        return false;
    int64_t sizes[GFXTUNE_MAX_RANK] = {0};
    double pixels = images;
    for (int axis = 0, count = out_sizes(problem, sizes); axis < count; axis++)
        pixels *= (double)sizes[axis];
    if (pixels >= LARGEST_DIMENSION)
        return problem_refuse(problem, "pad", error,
                              "too large: the output would have 2^31 pixels or more");
    return (pixels + images * (double)problem_integer(problem, "size")) * channels < 0x1p52 ||
           problem_refuse(problem, "c", error, "the images would be larger than any memory");
}

int channel_axis(const Problem *problem) {
    return problem_integer(problem, "layout") == GFXTUNE_NCHW
               ? 1
               : 1 + (int)problem_integer(problem, "spatial_axes");
}

Tensor image_tensor(const Problem *problem, int64_t count, int64_t channels, const char *spatial) {
    int64_t sizes[GFXTUNE_MAX_RANK] = {0};
    int axes = equal(spatial, "out_size") ? out_sizes(problem, sizes)
                                          : problem_axes(problem, spatial, sizes);
    Tensor tensor = {.dtype = (int)problem_integer(problem, "dtype")};
    view_add_axis(&tensor.view, count, 0);
    for (int axis = 1, next = 0; axis < axes + 2; axis++)
        view_add_axis(&tensor.view, axis == channel_axis(problem) ? channels : sizes[next++], 0);
    view_pack(&tensor.view);
    return tensor;
}
