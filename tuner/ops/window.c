#include "ops/window.h"

#include "ops/dtype.h"

const Word image_layouts[] = {{"nhwc", GFXTUNE_NHWC}, {"nchw", GFXTUNE_NCHW}, {0}};

static int out_sizes(const Problem *problem, int64_t sizes[GFXTUNE_MAX_RANK]) {
    static const char *const names[] = {"out_size_0", "out_size_1", "out_size_2"};
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = problem_integer(problem, names[axis]);
    return (int)problem_integer(problem, "spatial_axes");
}

int channel_axis(const Problem *problem, const char *layout) {
    return problem_integer(problem, layout) == GFXTUNE_NCHW
               ? 1
               : 1 + (int)problem_integer(problem, "spatial_axes");
}

gfxtune_view image_view(const Problem *problem, int64_t count, int64_t channels,
                        const char *spatial, const char *layout) {
    int64_t sizes[GFXTUNE_MAX_RANK] = {0};
    int axes = equal(spatial, "out_size") ? out_sizes(problem, sizes)
                                          : problem_axes(problem, spatial, sizes);
    gfxtune_view view = {0};
    view_add_axis(&view, count, 0);
    for (int axis = 1, next = 0; axis < axes + 2; axis++)
        view_add_axis(&view, axis == channel_axis(problem, layout) ? channels : sizes[next++], 0);
    view_pack(&view);
    return view;
}
