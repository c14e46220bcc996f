// A workgroup that stays for tile after tile, so that loading the next and storing the last overlap
// with arithmetic.
#ifndef GFXTUNE_HOPPER_PERSISTENT_WORKGROUP_H
#define GFXTUNE_HOPPER_PERSISTENT_WORKGROUP_H

#include <gfxtune/hopper/operands.h>
#include <gfxtune/hopper/pipeline.h>
#include <gfxtune/hopper/stream_k.h>
#include <gfxtune/hopper/swapped_writer.h>
#include <gfxtune/hopper/writer.h>

namespace gfxtune {

template <class S> struct PersistentWorkgroup {
    typedef Either<S::swapped, SwappedWriter<S>, TileWriter<S>> Writer;
    typedef Either<S::stream_k, StreamKSchedule<S>, TileSchedule<S>> Schedule;
    typedef Pipeline<S, Writer::bytes> Ring;

    static constexpr int threads = 128 * (S::groups + 1);
    // Producers give up registers to the consumers. Those who gather need theirs, unless the sums
    // need them more.
    static constexpr bool moves_registers = S::groups > 1 && S::shared_bytes > 113 * 1024 &&
                                            (!S::gathers || S::slabs * S::columns > 128);
    static constexpr int producer_registers = S::gathers ? 104 : 40;
    static constexpr int consumer_registers =
        (65536 / threads / 8 * 8 * (S::groups + 1) - producer_registers) / S::groups / 8 * 8;
    static constexpr int operand_lead = 16; // slots

    static GFXTUNE_INLINE unsigned first_index() {
        return blockIdx.x / S::peers;
    }
    static GFXTUNE_INLINE unsigned index_step() {
        return gridDim.x / S::peers;
    }

    static GFXTUNE_INLINE void consume(const Launch &launch, const Schedule &schedule, Ring &ring,
                                       unsigned warp) {
        Writer writer{launch, S::sizes(launch), ring.shared + Ring::ring_bytes, warp};
        unsigned ahead = S::pingpong ? warp / 4 : 0, step = index_step(), round = 0;
        for (unsigned index = first_index() + ahead * step; index < schedule.end;
             index += (1 + S::pingpong) * step, round++) {
            int count = schedule.count_at(index);
            // Placing a tile takes divisions, which must not keep the matrix cores waiting.
            bool is_idle = !Writer::defers || round == 0;
            Work work = is_idle ? schedule.at(index, ring) : Work{};
            if constexpr (S::pingpong) {
                ring.skip_slots(round || ahead ? count : 0);
                ring.await_turn(warp, round);
            }
            typename S::Sums sums;
            ring.begin_tile(sums);
            writer.put_held([&] {
                if (ring.consumed < count)
                    ring.consume(sums, warp);
            });
            if (!is_idle)
                work = schedule.at(ptx::not_before_now(index), ring);
            ring.consume_until(sums, warp, count - operand_lead);
            prefetch_operands<S>(launch, writer.sizes, work, warp);
            ring.consume_until(sums, warp, count);
            ring.end_tile(sums, warp);
            if (schedule.complete(launch, sums, index, warp))
                writer.write(sums, work);
        }
        writer.put_held([] {});
        ptx::await_stores<0>();
    }

    static GFXTUNE_INLINE void produce(const Launch &launch, const Schedule &schedule, Ring &ring,
                                       unsigned warp) {
        if (Ring::loads_scales(warp)) {
            for (unsigned index = first_index(); index < schedule.end; index += index_step())
                ring.load_scales(launch, schedule.at(index, ring), index == first_index());
            Ring::await_own_copies();
        } else if (Ring::loads_tiles(warp)) {
            for (unsigned index = first_index(); index < schedule.end; index += index_step())
                ring.load_tiles(launch, schedule.at(index, ring), index == first_index());
            Ring::end_loading_tiles();
            ring.await_last_releases();
        }
    }

    static GFXTUNE_INLINE void run(const Launch &launch, char *shared) {
        Schedule schedule(S::sizes(launch));
        Ring ring(launch, shared);
        unsigned warp = S::warp_number();
        if (warp >= S::consumer_warps) {
            if constexpr (moves_registers)
                ptx::lower_registers<producer_registers>();
            produce(launch, schedule, ring, warp);
        } else {
            if constexpr (moves_registers)
                ptx::raise_registers<consumer_registers>();
            consume(launch, schedule, ring, warp);
        }
    }
};

} // namespace gfxtune

#endif
