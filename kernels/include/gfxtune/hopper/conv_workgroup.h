// A persistent workgroup for a lowered convolution (conv/lowering.h). Beyond HopperOptions, its
// shape has
//
//   scatters: results leave through conv_writer.h, and not through TMA
//   sliced: each row of the grid takes a slice of the depth, and leaves partial sums
//   planar: as in the lowering
//   tail: see conv_pipeline.h; 0 if a tap's last slot is padded with zeros
#ifndef GFXTUNE_HOPPER_CONV_WORKGROUP_H
#define GFXTUNE_HOPPER_CONV_WORKGROUP_H

#include <gfxtune/hopper/conv_loads.h>
#include <gfxtune/hopper/conv_pipeline.h>
#include <gfxtune/hopper/conv_schedule.h>
#include <gfxtune/hopper/conv_writer.h>
#include <gfxtune/hopper/operands.h>
#include <gfxtune/hopper/stream_k.h>
#include <gfxtune/hopper/writer.h>

namespace gfxtune {

template <class S> struct ConvWorkgroup {
    static constexpr int most_stream_k_workgroups = 144;
    static constexpr int operand_lead = 16; // slots

    struct LoweringOptions {
        static constexpr int width = S::depth, granule = GFXTUNE_FOR_WEIGHT ? 64 : S::columns;
        static constexpr bool planar = S::planar;
        static constexpr int reserved_bytes =
            S::stream_k ? most_stream_k_workgroups * (128 + 4 * S::rows * S::columns) : 0;
    };
    typedef Lowering<LoweringOptions> Lowered;
    typedef Either<S::scatters, ScatterWriter<S, Lowered>, TileWriter<S>> Writer;
    typedef Either<(S::tail > 0), TailPipeline<S, Writer::bytes>, Pipeline<S, Writer::bytes>> Ring;

    static constexpr int threads = 128 * (S::groups + 1);
    static constexpr int per_sm = 227 * 1024 / S::shared_bytes;
    static constexpr bool moves_registers = S::groups > 1 && per_sm == 1;
    static constexpr int producer_registers = Writer::defers ? 40 : 56;
    static constexpr int consumer_registers = (3 * 168 - producer_registers) / 2;

    static GFXTUNE_INLINE unsigned first_index() {
        return blockIdx.x / S::peers;
    }
    static GFXTUNE_INLINE unsigned index_step() {
        return gridDim.x / S::peers;
    }

    static GFXTUNE_INLINE auto schedule_of(const Lowered &l) {
        if constexpr (S::stream_k)
            return StreamKSchedule<S>(l.sizes());
        else if constexpr (S::sliced || (GFXTUNE_FOR_DATA && S::scatters && !S::planar))
            return PhaseSchedule<S, Lowered>(l);
        else
            return WholeSchedule<S>(l.sizes());
    }

    // TMA stores only a result that is the lowered product itself, with its groups side by side.
    static GFXTUNE_INLINE Writer writer_of(const Launch &launch, const Lowered &l, char *buffers,
                                           unsigned warp) {
        gfxtune_sizes sizes = gfxtune_natural_sizes(&launch.p);
        sizes.columns *= GFXTUNE_FOR_WEIGHT ? 1 : sizes.batch;
        if constexpr (S::scatters)
            return {l, (gfxtune_sum *)buffers, warp};
        else
            return {launch, sizes, buffers, warp};
    }

    static GFXTUNE_INLINE void consume(const Launch &launch, Ring &ring, unsigned warp) {
        Lowered l(launch.p);
        auto schedule = schedule_of(l);
        Writer writer = writer_of(launch, l, ring.shared + Ring::ring_bytes, warp);
        unsigned ahead = S::pingpong ? warp / 4 : 0, step = index_step(), round = 0;
        for (unsigned index = first_index() + ahead * step; index < schedule.end;
             index += (1 + S::pingpong) * step, round++) {
            int count = schedule.count_at(index);
            if constexpr (S::pingpong) {
                ring.skip_slots(round || ahead ? schedule.count_at(index - step) : 0);
                ring.await_turn(warp, round);
            }
            typename S::Sums sums;
            ring.begin_tile(sums);
            if constexpr (S::tail > 0)
                ring.find_tails(S::stream_k || S::sliced ? max(schedule.at(index, ring).first, 0)
                                                         : 0,
                                l.slots_per_tap());
            writer.put_held([&] {
                if (ring.consumed < count)
                    ring.consume(sums, warp);
            });
            // The tile is placed while its first slot is multiplied.
            ring.consume_until(sums, warp, 1);
            Work work = schedule.at(ptx::not_before_now(index), ring);
            if constexpr (!S::scatters && OutputSink::has_operands) {
                ring.consume_until(sums, warp, count - operand_lead);
                prefetch_operands<S>(launch, writer.sizes, work, warp);
            }
            ring.consume_until(sums, warp, count);
            ring.end_tile(sums, warp);
            if (schedule.complete(launch, sums, index, warp))
                writer.write(sums, work);
        }
        writer.put_held([] {});
        ptx::await_stores<0>();
    }

    // Whether each lap of the ring would bring the same pieces of the filter to the same slots.
    static GFXTUNE_INLINE bool filter_stays(const Lowered &l) {
        if (GFXTUNE_FOR_WEIGHT || S::stream_k || S::sliced || l.phases() > 1)
            return false;
        RowSchedule<S> tiles(l.sizes());
        return tiles.count <= Ring::slots && Ring::slots % tiles.count == 0 &&
               index_step() % tiles.across == 0;
    }

    static GFXTUNE_INLINE void produce(const Launch &launch, Ring &ring) {
        Lowered l(launch.p);
        auto schedule = schedule_of(l);
        bool stays = filter_stays(l), has_right = false;
        for (unsigned index = first_index(); index < schedule.end; index += index_step()) {
            Work work = schedule.at(index, ring);
            ConvLoads<S, Lowered> loads(l, work, ring.peer_row());
            follow_launch_ahead();
            _Pragma("unroll 1") for (int i = 0; i < work.count; i++, ring.next_slot()) {
                ptx::await(ring.freed(ring.slot), ring.lap ^ 1);
                has_right |= stays && ring.lap;
                uint32_t to = ring.start + ring.slot * Ring::slot_bytes,
                         barrier = ring.filled(ring.slot);
                ptx::arrive_expecting(barrier, has_right ? Ring::Left::bytes : Ring::slot_bytes);
                loads.load_left(launch, to, barrier);
                if (!has_right)
                    loads.load_right(launch, to + Ring::Left::bytes, barrier);
                loads.advance();
            }
        }
        ring.await_last_releases();
    }

    static GFXTUNE_INLINE void run(const Launch &launch, char *shared) {
        Ring ring(launch, shared);
        unsigned warp = S::warp_number();
        if (warp >= S::consumer_warps) {
            if constexpr (moves_registers)
                ptx::lower_registers<producer_registers>();
            if (Ring::loads_tiles(warp))
                produce(launch, ring);
        } else {
            if constexpr (moves_registers)
                ptx::raise_registers<consumer_registers>();
            consume(launch, ring, warp);
        }
    }
};

} // namespace gfxtune

#endif
