// Between a flat index and its coordinates. Indexes are below 2^31, which makes division cheap.
#ifndef GFXTUNE_AXES_H
#define GFXTUNE_AXES_H

#include <gfxtune/target.h>

#if defined(__CUDA_ARCH__) && GFXTUNE_QUICK_RECIPROCALS
#include <gfxtune/gpu/ptx.h>
#endif

// A GPU divides through a reciprocal, which is slow to find. Compilers will move this spelling of
// it out of a loop, and not their own. It is an estimate from below, and one step of Newton's
// method. A kernel that starts with many divisions may define GFXTUNE_QUICK_RECIPROCALS, which take
// no branch on NVIDIA, but may be left inside a loop.
GFXTUNE_INLINE uint32_t gfxtune_quotient(uint32_t index, int64_t extent) {
#if GFXTUNE_GPU
    uint32_t divisor = (uint32_t)extent;
#if defined(__CUDA_ARCH__) && GFXTUNE_QUICK_RECIPROCALS
    uint32_t reciprocal = (uint32_t)(0x1.fffffp31F * ptx::reciprocal((float)divisor));
#else
    uint32_t reciprocal = (uint32_t)(0x1.fffffp31F / (float)divisor);
#endif
    reciprocal += (uint64_t)reciprocal * (0 - reciprocal * divisor) >> 32;
    uint32_t quotient = (uint64_t)index * reciprocal >> 32;
    return quotient + (index - quotient * divisor >= divisor);
#else
    return index / (uint32_t)extent;
#endif
}

// Peels `axes` coordinates off `index`, the last being fastest, and gives what is left over.
GFXTUNE_INLINE uint32_t gfxtune_split(uint32_t index, const int64_t *extents, int axes,
                                      int32_t *at) {
    GFXTUNE_UNROLL
    for (int axis = axes - 1; axis >= 0; axis--) {
        uint32_t outer = gfxtune_quotient(index, extents[axis]);
        at[axis] = (int32_t)(index - outer * (uint32_t)extents[axis]);
        index = outer;
    }
    return index;
}

// The same for an index that leaves nothing over, which spares a division.
GFXTUNE_INLINE void gfxtune_split_whole(uint32_t index, const int64_t *extents, int axes,
                                        int32_t *at) {
    at[0] = (int32_t)gfxtune_split(index, extents + 1, axes - 1, at + 1);
}

GFXTUNE_INLINE int64_t gfxtune_flatten(const int32_t *at, const int64_t *extents, int axes) {
    int64_t index = at[0];
    GFXTUNE_UNROLL
    for (int axis = 1; axis < axes; axis++)
        index = index * extents[axis] + at[axis];
    return index;
}

GFXTUNE_INLINE uint32_t gfxtune_volume(const int64_t *extents, int axes) {
    uint32_t volume = 1;
    GFXTUNE_UNROLL
    for (int axis = 0; axis < axes; axis++)
        volume *= (uint32_t)extents[axis];
    return volume;
}

#endif
