// A pipeline for channels that do not fill a tap's last slot, its tail. That slot is not padded
// with zeros: it starts early, and overlaps the one before it. Only its last S::tail steps are new,
// and only those are multiplied.
#ifndef GFXTUNE_HOPPER_CONV_PIPELINE_H
#define GFXTUNE_HOPPER_CONV_PIPELINE_H

#include <gfxtune/hopper/pipeline.h>

namespace gfxtune {

template <class S, int RESERVED> struct TailPipeline : Pipeline<S, RESERVED> {
    typedef Pipeline<S, RESERVED> Whole;
    using Whole::Whole;

    int slots_per_tap = 0, next_tail = 0; // the latter is counted as `consumed` is

    GFXTUNE_INLINE void find_tails(unsigned first_slot, unsigned period) {
        slots_per_tap = period;
        next_tail = period - 1 - first_slot % period;
    }

    GFXTUNE_INLINE void consume(typename S::Sums &sums, unsigned warp) {
        if (this->consumed != next_tail)
            return Whole::consume(sums, warp);
        next_tail += slots_per_tap;
        Whole::template consume<PlainStep<S, 4 - S::tail>>(sums, warp);
    }

    GFXTUNE_INLINE void consume_until(typename S::Sums &sums, unsigned warp, int count) {
        _Pragma("unroll 1") while (this->consumed < count) consume(sums, warp);
    }
};

} // namespace gfxtune

#endif
