// The warp that fills a TileQueue. It counts the groups' tiles of tokens, with no gaps, so an empty
// group costs nothing. The dense schedules then deal them out, as a batch of single tiles.
#ifndef GFXTUNE_HOPPER_ROUTER_H
#define GFXTUNE_HOPPER_ROUTER_H

#include <gfxtune/gpu/lanes.h>
#include <gfxtune/hopper/stream_k.h>
#include <gfxtune/hopper/tile_queue.h>

namespace gfxtune {

template <class S> struct Router {
    typedef Either<S::stream_k, StreamKSchedule<S>, TileSchedule<S>> Schedule;
    typedef TileQueue<S> Queue;
    static constexpr int most_groups = 1024;

    // Each lane has counted the tiles of an equal share of the groups.
    struct Tables {
        Schedule schedule; // which consumers need too
        int tiles_before[32];
        int starts[most_groups + 1];
    };

    // No workgroup is part of a cluster.
    struct Alone {
        GFXTUNE_INLINE unsigned peer_row() const {
            return 0;
        }
        GFXTUNE_INLINE unsigned peer_column() const {
            return 0;
        }
    };

    const gfxtune_args &p;
    Tables &tables;
    Queue queue;
    int lane = threadIdx.x % 32, groups = p.groups;
    int share = (groups + 31) / 32 | 1; // odd, against bank conflicts
    unsigned down = (p.n + S::rows - 1) / S::rows;

    GFXTUNE_INLINE unsigned tiles_in(int group) const {
        return (tables.starts[group + 1] - tables.starts[group] + S::columns - 1U) / S::columns;
    }

    // Returns the number of all groups' tiles of tokens.
    GFXTUNE_INLINE int count_tiles() const {
        _Pragma("unroll 4") for (int group = lane; group < groups; group += 32)
            ptx::copy_async<4>(&tables.starts[group + 1], p.ends + group, 4);
        if (lane == 0)
            tables.starts[0] = 0;
        // The first tile's rows are needed next, and in a small batch these are all of them.
        ptx::prefetch_line(p.pairs + gfxtune_min(32 * lane, p.m * p.top_k - 1));
        ptx::close_copy_group();
        ptx::await_copy_groups<0>();
        __syncwarp();
        int own = 0;
        _Pragma("unroll 4") for (int group = lane * share; group < min((lane + 1) * share, groups);
                                 group++) own += tiles_in(group);
        int past = running_sum(own);
        tables.tiles_before[lane] = past - own;
        __syncwarp();
        return broadcast(past, 31);
    }

    // A group's tiles come together, in bands of its tokens, and so find their inputs in L2.
    GFXTUNE_INLINE GroupTile describe(const Schedule &schedule, unsigned index) const {
        if (index >= schedule.end)
            return {};
        Work work = schedule.at(index, Alone{});
        int wanted = work.batch / down, owner = 0;
        GFXTUNE_UNROLL
        for (int step = 16; step > 0; step /= 2)
            owner += tables.tiles_before[owner + step] <= wanted ? step : 0;
        int group = owner * share, before = tables.tiles_before[owner], count = tiles_in(group);
        _Pragma("unroll 1") for (; before + count <= wanted; count = tiles_in(++group)) before +=
            count;
        unsigned of_tokens, of_weights;
        place_tile<S::band / S::columns>(work.batch - before * down, count, down, of_tokens,
                                         of_weights);
        int start = tables.starts[group] + of_tokens * S::columns;
        return {group,      (int)of_weights * S::rows,
                start,      min(tables.starts[group + 1] - start, S::columns),
                work.first, work.count,
                index,      count == 1};
    }

    // The weights need no waiting for, so a batch takes one trip to memory.
    GFXTUNE_INLINE void look_up_rows(typename Queue::Batch &batch) const {
        constexpr int each = (Queue::entries + 31) / 32;
        int pairs[each];
        GFXTUNE_UNROLL
        for (int i = 0; i < each; i++) {
            int entry = min(32 * i + lane, Queue::entries - 1);
            const GroupTile &tile = batch.tiles[entry / S::columns];
            pairs[i] =
                tile.count ? p.pairs[tile.start + min(entry % S::columns, tile.tokens - 1)] : 0;
        }
        GFXTUNE_UNROLL
        for (int i = 0; i < each; i++) {
            int entry = 32 * i + lane;
            if (entry >= Queue::entries)
                break;
            if constexpr (Queue::finds_a_rows)
                batch.a_rows[entry] =
                    GFXTUNE_A_ROWS == GFXTUNE_TOKEN ? pairs[i] / (unsigned)p.top_k : pairs[i];
            if constexpr (Queue::finds_out_rows)
                batch.out_rows[entry] = pairs[i];
            if constexpr (Queue::finds_weights)
                ptx::copy_async<4>(&batch.weights[entry], p.weights + pairs[i], 4);
        }
    }

    // All other warps wait for this one, so they need not wait for the launch ahead.
    GFXTUNE_INLINE void run() {
        ptx::await_launch_ahead();
        ptx::admit_next_launch();
        Schedule schedule({count_tiles() * down, S::rows, S::columns, p.k});
        if (lane == 0)
            tables.schedule = schedule;
        for (;; queue.number++) {
            typename Queue::Batch &batch = queue.batch();
            ptx::await(ptx::shared_address(&batch.spent), queue.lap() ^ 1);
            unsigned first = blockIdx.x + queue.number * Queue::batch_size * gridDim.x;
            if (lane < Queue::batch_size)
                batch.tiles[lane] = describe(schedule, first + lane * gridDim.x);
            ptx::arrive(ptx::shared_address(&batch.described));
            __syncwarp();
            if constexpr (Queue::finds_a_rows || Queue::finds_out_rows || Queue::finds_weights)
                look_up_rows(batch);
            ptx::arrive(ptx::shared_address(&batch.routed));
            ptx::arrive_after_copies(ptx::shared_address(&batch.routed));
            if (first + (Queue::batch_size - 1) * gridDim.x >= schedule.end)
                return queue.await_routes(); // the copies must not outlive the workgroup
        }
    }
};

} // namespace gfxtune

#endif
