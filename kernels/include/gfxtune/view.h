// A tensor's extents and strides, in elements, slowest axis first.
#ifndef GFXTUNE_VIEW_H
#define GFXTUNE_VIEW_H

#include <gfxtune/target.h>

#define GFXTUNE_MAX_RANK 8

typedef struct {
    int64_t rank, extents[GFXTUNE_MAX_RANK], strides[GFXTUNE_MAX_RANK];
} gfxtune_view;

#endif
