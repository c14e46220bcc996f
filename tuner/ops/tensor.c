#include "ops/tensor.h"

#include "ops/predicates.h"

#include <stddef.h>

static const int64_t most_elements = INT64_C(1) << 56;

void view_add_axis(gfxtune_view *view, int64_t extent, int64_t stride) {
    view->extents[view->rank] = extent;
    view->strides[view->rank++] = stride;
}

void view_pack(gfxtune_view *view) {
    int64_t stride = 1;
    for (int64_t i = view->rank - 1; i >= 0; i--) {
        view->strides[i] = stride;
        stride *= view->extents[i];
    }
}

int64_t view_count(const gfxtune_view *view) {
    int64_t count = 1;
    for (int i = 0; i < view->rank; i++)
        count *= view->extents[i];
    return count;
}

int64_t view_offset(const gfxtune_view *view, int64_t index) {
    int64_t offset = 0;
    for (int64_t i = view->rank - 1; i >= 0; i--) {
        offset += index % view->extents[i] * view->strides[i];
        index /= view->extents[i];
    }
    return offset;
}

int64_t view_span(const gfxtune_view *view) {
    int64_t span = 1;
    for (int i = 0; i < view->rank; i++) {
        int64_t reach = 0;
        if (__builtin_mul_overflow(view->extents[i] - 1, view->strides[i], &reach) ||
            __builtin_add_overflow(span, reach, &span))
            return -1;
    }
    return span <= most_elements ? span : -1;
}

// Largest stride first.
static void sort_axes(const gfxtune_view *view, int order[GFXTUNE_MAX_RANK]) {
    for (int i = 0; i < view->rank; i++) {
        int place = i;
        for (; place > 0 && view->strides[order[place - 1]] < view->strides[i]; place--)
            order[place] = order[place - 1];
        order[place] = i;
    }
}

bool view_is_disjoint(const gfxtune_view *view) {
    int64_t axes[2 * GFXTUNE_MAX_RANK] = {0};
    for (int64_t i = 0; i < view->rank; i++) {
        axes[2 * i] = view->extents[i];
        axes[2 * i + 1] = view->strides[i];
    }
    return gfxtune_strides_nest(axes, 2 * (int)view->rank);
}

gfxtune_view view_merged(const gfxtune_view *view) {
    gfxtune_view merged = {0};
    for (int i = 0; i < view->rank; i++) {
        int64_t extent = view->extents[i], stride = view->strides[i];
        if (extent == 1)
            continue;
        if (merged.rank && merged.strides[merged.rank - 1] == extent * stride)
            extent *= merged.extents[--merged.rank];
        view_add_axis(&merged, extent, stride);
    }
    if (!merged.rank)
        view_add_axis(&merged, 1, 1);
    return merged;
}

gfxtune_view view_stored(const gfxtune_view *view, int *axis) {
    int order[GFXTUNE_MAX_RANK] = {0};
    sort_axes(view, order);
    int kept = axis ? *axis : -1;
    gfxtune_view stored = {0};
    for (int i = 0; i < view->rank; i++) {
        if (axis && order[i] == kept)
            *axis = (int)stored.rank;
        else if (view->strides[order[i]] == 0 || view->extents[order[i]] == 1)
            continue;
        view_add_axis(&stored, view->extents[order[i]], view->strides[order[i]]);
    }
    return axis ? stored : view_merged(&stored);
}
