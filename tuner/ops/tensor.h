// The buffers that a problem reads and writes.
#ifndef GFXTUNE_OPS_TENSOR_H
#define GFXTUNE_OPS_TENSOR_H

#include <gfxtune/view.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_TENSORS = 16 };

typedef enum {
    TENSOR_UNUSED, // kernels are given the first output in its place
    TENSOR_INPUT,
    TENSOR_LEFT_FACTOR,
    TENSOR_RIGHT_FACTOR,
    TENSOR_ADDEND, // an input laid out as the first output, whose memory it may share
    TENSOR_OUTPUT,
} TensorRole;

// What an input's values stand for, which decides how the harness makes them up.
typedef enum {
    FILL_VALUES,
    FILL_SCALES,      // of a factor's blocks
    FILL_ZERO_POINTS, // of an integer factor's blocks
    FILL_INDICES,     // only some are valid, so the reference's `prepare` writes them
    FILL_ROUTING,     // i32, from the operation's `route`
} TensorFill;

typedef struct {
    const char *name;
    TensorRole role;
    TensorFill fill;
    int dtype;
    gfxtune_view view;
    bool batched;       // the first axis is a batch, which people leave out when it is 1
    int summed_axis;    // a factor's: the axis along which its products are added up
    int64_t summed_run; // and how much of that axis one sum takes, unless it is all
    // Not 0 if `b_packing` reorders the tensor. The view is then of its elements before packing.
    int64_t packed_bytes;
} Tensor;

static inline bool tensor_is_input(const Tensor *tensor) {
    return tensor->role != TENSOR_UNUSED && tensor->role != TENSOR_OUTPUT;
}

void view_add_axis(gfxtune_view *view, int64_t extent, int64_t stride);
// Sets the strides: no gaps, and the last axis fastest.
void view_pack(gfxtune_view *view);
int64_t view_count(const gfxtune_view *view);
// Of the element that comes `index`th, the last axis being fastest.
int64_t view_offset(const gfxtune_view *view, int64_t index);
// Elements from the first to the last, padding included; -1 when that is past any memory.
int64_t view_span(const gfxtune_view *view);
// True when the strides leave every element a place of its own.
bool view_is_disjoint(const gfxtune_view *view);
// The same elements in the same order, over as few axes as possible.
gfxtune_view view_merged(const gfxtune_view *view);
// Without broadcast repeats, in memory order: the fastest way to visit each element once.
// `axis`, unless NULL, is an axis to keep apart, and is updated to its new position.
gfxtune_view view_stored(const gfxtune_view *view, int *axis);

#endif
