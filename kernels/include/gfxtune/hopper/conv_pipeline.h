// A pipeline for channels that do not fill a tap's last slot. TMA is slow to pad a line with zeros,
// so that slot starts early instead, and overlaps the one before it. Only its last S::tail steps
// are new, and only those are multiplied.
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

    GFXTUNE_INLINE void start_tail(typename S::Sums &sums, unsigned warp) const {
        typedef typename Whole::Left Left;
        typedef typename Whole::Right Right;
        uint64_t left = ptx::describe_factor(
            this->start + 16 * Left::advance(S::first_slab(warp), 0), Left::atom_bytes);
        uint64_t right = ptx::describe_factor(this->start + Left::bytes, Right::atom_bytes);
        unsigned distance = this->slot * (Whole::slot_bytes / 16);
        ptx::begin_products();
        GFXTUNE_UNROLL
        for (int i = 0; i < S::tail * S::slabs; i++) {
            int step = 4 - S::tail + i / S::slabs;
            ptx::multiply<GFXTUNE_DTYPE, Left::k_major, Right::k_major>(
                sums[i % S::slabs],
                ptx::moved_on(left, distance + Left::advance(i % S::slabs, step)),
                ptx::moved_on(right, distance + Right::advance(0, step)),
                this->consumed > 0 || i >= S::slabs);
        }
        ptx::close_products();
    }

    GFXTUNE_INLINE void consume(typename S::Sums &sums, unsigned warp) {
        if (this->consumed != next_tail)
            return Whole::consume(sums, warp);
        next_tail += slots_per_tap;
        ptx::await(this->filled(this->slot), this->lap);
        start_tail(sums, warp);
        ptx::await_products<1>();
        this->release_previous();
        this->previous = this->slot;
        this->consumed++;
        this->next_slot();
    }

    GFXTUNE_INLINE void consume_until(typename S::Sums &sums, unsigned warp, int count) {
        _Pragma("unroll 1") while (this->consumed < count) consume(sums, warp);
    }
};

} // namespace gfxtune

#endif
