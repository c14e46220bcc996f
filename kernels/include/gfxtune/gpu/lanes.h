// Values that pass between the lanes of a wave. All of its lanes must take part.
#ifndef GFXTUNE_LANES_H
#define GFXTUNE_LANES_H

#include <gfxtune/target.h>

namespace gfxtune {

// What another lane gave. In `broadcast`, all must name the same lane.
#ifdef __CUDA_ARCH__
GFXTUNE_INLINE int from_lane(int value, int lane) {
    return __shfl_sync(~0U, value, lane);
}

GFXTUNE_INLINE int broadcast(int value, int lane) {
    return from_lane(value, lane);
}
#else
GFXTUNE_INLINE int from_lane(int value, int lane) {
    return __builtin_amdgcn_ds_bpermute(4 * lane, value);
}

GFXTUNE_INLINE int broadcast(int value, int lane) {
    return __builtin_amdgcn_readlane(value, lane);
}
#endif

// The sum of this lane's value and those of the lanes before it.
GFXTUNE_INLINE int running_sum(int value) {
    int lane = threadIdx.x % GFXTUNE_WAVE_SIZE;
    GFXTUNE_UNROLL
    for (int distance = 1; distance < GFXTUNE_WAVE_SIZE; distance *= 2) {
        int earlier = from_lane(value, (lane - distance) & (GFXTUNE_WAVE_SIZE - 1));
        value += lane >= distance ? earlier : 0;
    }
    return value;
}

// Of values that rise from lane to lane, the first lane whose value is above `limit`, or else the
// last lane.
GFXTUNE_INLINE int first_lane_above(int value, int limit) {
    int lane = 0;
    GFXTUNE_UNROLL
    for (int step = GFXTUNE_WAVE_SIZE / 2; step > 0; step /= 2)
        lane += broadcast(value, lane + step - 1) <= limit ? step : 0;
    return lane;
}

} // namespace gfxtune

#endif
