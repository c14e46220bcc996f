// How the harness's kernels find, read and write the elements of any tensor.
#ifndef GFXTUNE_REFERENCE_ELEMENTS_H
#define GFXTUNE_REFERENCE_ELEMENTS_H

#include "parallel.h"
#include "precision.h"

// Remembers the last row visited, which spares the CPU its divisions.
typedef struct {
    int64_t row_start, row_end, row_offset;
    int64_t position; // along the arguments' `axis`
} Cursor;

GFXTUNE_INLINE int64_t offset_of(const gfxtune_check_args *p, int64_t index, Cursor *cursor) {
    int64_t last = p->view.rank - 1;
    if (last > 0 && index >= cursor->row_end) {
        int64_t row = index / p->view.extents[last];
        cursor->row_start = row * p->view.extents[last];
        cursor->row_end = cursor->row_start + p->view.extents[last];
        cursor->row_offset = 0;
        for (int64_t axis = last - 1; axis >= 0; axis--) {
            int64_t outer = axis ? row / p->view.extents[axis] : 0;
            int64_t position = row - outer * p->view.extents[axis];
            cursor->row_offset += position * p->view.strides[axis];
            cursor->position = axis == p->axis ? position : cursor->position;
            row = outer;
        }
    }
    if (p->axis == last)
        cursor->position = index - cursor->row_start;
    return cursor->row_offset + (index - cursor->row_start) * p->view.strides[last];
}

GFXTUNE_INLINE uint64_t load_bits(const void *array, int64_t index, int64_t bytes) {
    if (bytes == 8)
        return ((const uint64_t *)array)[index];
    if (bytes == 4)
        return ((const uint32_t *)array)[index];
    return bytes == 2 ? ((const uint16_t *)array)[index] : ((const uint8_t *)array)[index];
}

GFXTUNE_INLINE void store_bits(void *array, int64_t index, int64_t bytes, uint64_t bits) {
    if (bytes == 8)
        ((uint64_t *)array)[index] = bits;
    else if (bytes == 4)
        ((uint32_t *)array)[index] = (uint32_t)bits;
    else if (bytes == 2)
        ((uint16_t *)array)[index] = (uint16_t)bits;
    else
        ((uint8_t *)array)[index] = (uint8_t)bits;
}

#endif
