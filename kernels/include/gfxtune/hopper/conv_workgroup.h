// A persistent workgroup for a lowered convolution (conv/lowering.h). Beyond HopperOptions, its
// shape has
//
//   scatters: results leave through conv_writer.h, and not through TMA
//   sliced: each row of the grid takes a slice of the depth, and leaves partial sums
//   planar: as in the lowering
#ifndef GFXTUNE_HOPPER_CONV_WORKGROUP_H
#define GFXTUNE_HOPPER_CONV_WORKGROUP_H

#include <gfxtune/hopper/conv_loads.h>
#include <gfxtune/hopper/conv_writer.h>
#include <gfxtune/hopper/operands.h>
#include <gfxtune/hopper/pipeline.h>
#include <gfxtune/hopper/stream_k.h>
#include <gfxtune/hopper/writer.h>

namespace gfxtune {

// Tiles whose depths differ, by their phase or their slice.
template <class S, class L> struct PhaseSchedule {
    const L &l;
    TileSchedule<S> tiles;
    unsigned end;

    GFXTUNE_INLINE explicit PhaseSchedule(const L &l) : l(l), tiles(l.sizes()), end(tiles.end) {}

    // A tile's phases run together, since they read the same pixels and write neighbouring ones.
    // They move round by one in each wave, or some clusters would get all the long ones.
    GFXTUNE_INLINE unsigned phase_at(unsigned index) const {
        unsigned first = gfxtune_quotient(index, l.phases()) * l.phases();
        unsigned turn = index + gfxtune_quotient(first, gridDim.x / S::peers);
        return turn - gfxtune_quotient(turn, l.phases()) * l.phases();
    }

    GFXTUNE_INLINE Work depth_at(unsigned index) const {
        int batch = GFXTUNE_FOR_DATA ? phase_at(index) : 0, first = 0, count = l.slots(batch);
        if constexpr (S::sliced) {
            DepthSlice slice(count);
            first = slice.first;
            count = slice.count;
        }
        return {batch, 0, 0, count ? first : -1, max(count, 1)};
    }

    GFXTUNE_INLINE int count_at(unsigned index) const {
        return depth_at(index).count;
    }

    template <class Ring> GFXTUNE_INLINE Work at(unsigned index, const Ring &ring) const {
        Work tile = tiles.at(GFXTUNE_FOR_DATA ? gfxtune_quotient(index, l.phases()) : index, ring);
        Work depth = depth_at(index);
        return {tile.batch + depth.batch, tile.row, tile.column, depth.first, depth.count};
    }

    GFXTUNE_INLINE bool complete(const Launch &, typename S::Sums &, unsigned, unsigned) const {
        return true;
    }
};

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
    typedef Pipeline<S, Writer::bytes> Ring;

    static constexpr int threads = 128 * (S::groups + 1);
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
            return TileSchedule<S>(l.sizes());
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

    static GFXTUNE_INLINE void produce(const Launch &launch, Ring &ring) {
        Lowered l(launch.p);
        auto schedule = schedule_of(l);
        for (unsigned index = first_index(); index < schedule.end; index += index_step()) {
            Work work = schedule.at(index, ring);
            ConvLoads<S, Lowered> loads(l, work, ring.peer_row());
            follow_launch_ahead();
            _Pragma("unroll 1") for (int i = 0; i < work.count; i++, ring.next_slot()) {
                ptx::await(ring.freed(ring.slot), ring.lap ^ 1);
                ptx::arrive_expecting(ring.filled(ring.slot), Ring::slot_bytes);
                loads.load(launch, ring.start + ring.slot * Ring::slot_bytes,
                           ring.filled(ring.slot));
            }
        }
        ring.await_last_releases();
    }

    static GFXTUNE_INLINE void run(const Launch &launch, char *shared) {
        Ring ring(launch, shared);
        unsigned warp = S::warp_number();
        if (warp >= S::consumer_warps) {
            if constexpr (S::groups > 1)
                ptx::lower_registers<producer_registers>();
            if (Ring::loads_tiles(warp))
                produce(launch, ring);
        } else {
            if constexpr (S::groups > 1)
                ptx::raise_registers<consumer_registers>();
            consume(launch, ring, warp);
        }
    }
};

} // namespace gfxtune

#endif
