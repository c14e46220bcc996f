// A persistent workgroup of a grouped GEMM, on the pipeline and the steps of the dense ones. The
// shape is swapped, so a group's tokens lie along wgmma's n. A tile with few of them is multiplied
// at the narrowest of `widths` that holds them.
//
// The last warp group has the producers: a thread for TMA, the router, and two warps of copiers.
#ifndef GFXTUNE_HOPPER_GROUPED_WORKGROUP_H
#define GFXTUNE_HOPPER_GROUPED_WORKGROUP_H

#include <gfxtune/hopper/grouped_loads.h>
#include <gfxtune/hopper/grouped_writer.h>
#include <gfxtune/hopper/pipeline.h>
#include <gfxtune/hopper/router.h>

namespace gfxtune {

struct GroupedOptions : HopperOptions {
    static constexpr bool swapped = true, gathers_right = GFXTUNE_A_ROWS != GFXTUNE_SORTED;
    static constexpr int copiers = gathers_right || GFXTUNE_B_BLOCK_K ? grouped_copiers : 0;
    static constexpr int left_ways = GFXTUNE_HAS_HALVES ? 2 : 1;
    static constexpr int widths = 1;
};

template <class S> struct GroupedWorkgroup {
    typedef TileQueue<S> Queue;
    typedef GroupedWriter<S> Writer;

    struct Reserved {
        typename Writer::Buffer buffers[S::consumer_warps];
        typename Queue::Batch batches[Queue::buffers];
        typename Router<S>::Tables tables;
    };
    typedef Pipeline<S, sizeof(Reserved)> Ring;

    static constexpr int threads = 128 * (S::groups + 1);
    static constexpr int producer_registers = 56, consumer_registers = 224;

    static GFXTUNE_INLINE constexpr int width(int number) {
        int step = GFXTUNE_DTYPE == GFXTUNE_I8 && S::columns > 32 ? 16 : 8; // as wgmma has them
        return (S::columns * number / S::widths + step - 1) / step * step;
    }

    template <int NUMBER = 1>
    static GFXTUNE_INLINE void multiply(const Launch &launch, Ring &ring, const Reserved &reserved,
                                        const Writer &writer) {
        const GroupTile &tile = writer.tile;
        if constexpr (NUMBER < S::widths)
            if (tile.tokens > width(NUMBER))
                return multiply<NUMBER + 1>(launch, ring, reserved, writer);
        // Left undefined, the sums of every width would keep their registers all the time.
        gfxtune_sum sums[S::slabs][width(NUMBER) / 2] = {};
        ring.begin_tile(sums);
        ring.consume_until(sums, writer.warp, tile.count);
        ring.end_tile(sums, writer.warp);
        writer.queue.await_routes();
        if (reserved.tables.schedule.complete(launch, sums, tile.index, writer.warp))
            writer.write(sums);
    }

    static GFXTUNE_INLINE void consume(const Launch &launch, Ring &ring, Reserved &reserved,
                                       unsigned warp) {
        Queue queue{reserved.batches};
        for (unsigned round = 0;; round++, queue.leave_tile(true)) {
            GroupTile tile = queue.await_tile();
            // The shuffles let the compiler see that the whole warp takes the same way.
            tile.count = __shfl_sync(~0U, (unsigned)tile.count, 0);
            tile.tokens = __shfl_sync(~0U, (unsigned)tile.tokens, 0);
            if (tile.count == 0)
                return;
            if (S::pingpong && round % 2 != warp / 4) {
                ring.skip_slots(tile.count);
                continue;
            }
            Writer writer{launch.p, queue, tile, reserved.buffers[warp], warp};
            writer.fetch_operands();
            if constexpr (S::pingpong)
                ring.await_turn(warp, round / 2);
            multiply(launch, ring, reserved, writer);
        }
    }

    // Calls `fill(k)` for each of the tile's slots, once it is free.
    template <class Fill>
    static GFXTUNE_INLINE void each_slot(Ring &ring, const GroupTile &tile, Fill fill) {
        _Pragma("unroll 1") for (int i = 0; i < tile.count; i++, ring.next_slot()) {
            ptx::await(ring.freed(ring.slot), ring.lap ^ 1);
            fill((tile.first + i) * S::depth);
        }
    }

    static GFXTUNE_INLINE void load(const Launch &launch, Ring &ring, Queue queue) {
        constexpr int left_bytes = Ring::Left::bytes;
        for (GroupTile tile; (tile = queue.await_tile()).count; queue.leave_tile(false)) {
            typename Ring::Right right(launch.p, tile.start, 0, 0, false);
            each_slot(ring, tile, [&](int k) {
                uint32_t to = ring.start + ring.slot * Ring::slot_bytes,
                         barrier = ring.filled(ring.slot);
                ptx::arrive_expecting(barrier, S::gathers_right ? left_bytes : Ring::slot_bytes);
                load_weights<S>(launch, tile, to, k, barrier);
                if constexpr (!S::gathers_right)
                    right.load(launch, to + left_bytes, k, barrier, 0);
            });
        }
    }

    static GFXTUNE_INLINE void copy(const gfxtune_args &p, Ring &ring, Queue queue) {
        for (GroupTile tile; (tile = queue.await_tile()).count; queue.leave_tile(false)) {
            if constexpr (S::gathers_right)
                queue.await_routes();
            GroupedScales<S> scales(p, queue, tile);
            GatheredTokens<S> tokens(queue, tile);
            each_slot(ring, tile, [&](int k) {
                tokens.copy(p, tile.tokens, ring.tiles() + Ring::Left::bytes, k);
                scales.copy(tile, ring.scales(), k);
                ptx::arrive_after_copies(ring.filled(ring.slot));
            });
        }
        Ring::await_own_copies();
    }

    static GFXTUNE_INLINE void run(const Launch &launch, char *shared) {
        Reserved &reserved = *(Reserved *)(shared + Ring::ring_bytes);
        Queue queue{reserved.batches};
        if (threadIdx.x == 0)
            queue.set_up();
        Ring ring(launch, shared);
        unsigned warp = S::warp_number();
        if (warp < S::consumer_warps) {
            if constexpr (S::groups > 1)
                ptx::raise_registers<consumer_registers>();
            return consume(launch, ring, reserved, warp);
        }
        if constexpr (S::groups > 1)
            ptx::lower_registers<producer_registers>();
        if (Ring::loads_tiles(warp))
            load(launch, ring, queue);
        else if (warp == S::consumer_warps + 1)
            Router<S>{launch.p, reserved.tables, queue}.run();
        else if (warp > S::consumer_warps + 1 && S::copiers > 0)
            copy(launch.p, ring, queue);
    }
};

} // namespace gfxtune

#endif
