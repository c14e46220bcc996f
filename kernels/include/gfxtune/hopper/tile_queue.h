// How the warps of a grouped GEMM's workgroup learn their tiles. One warp, the router, works ahead
// of the others: it finds each tile's group, looks up its rows in the routing, and leaves both in
// shared memory. No other warp then waits for a load from the routing, which behind a full ring of
// tiles would take longer than a short tile does.
//
// Tiles go in batches round a few buffers, each with three mbarriers: `described` when its tiles
// are known, `routed` when their rows are, and `spent` when every consumer warp has left it.
#ifndef GFXTUNE_HOPPER_TILE_QUEUE_H
#define GFXTUNE_HOPPER_TILE_QUEUE_H

#include <gfxtune/hopper/shape.h>

namespace gfxtune {

// The shape is swapped: a tile's rows are columns of B, and its columns are a group's rows.
struct alignas(16) GroupTile {
    int group, row;    // g and u take turns along the rows
    int start, tokens; // the sorted rows
    int first, count;  // slots of k; a count of 0 ends the queue
    unsigned index;    // in the schedule
    int read_once;     // no other tile needs these weights
};

template <class S> struct TileQueue {
    static constexpr int buffers = 4;
    static constexpr int batch_size = S::columns <= 16 ? 16 : 256 / S::columns;
    static constexpr int entries = batch_size * S::columns;
    static constexpr bool finds_a_rows = GFXTUNE_A_ROWS != GFXTUNE_SORTED;
    static constexpr bool finds_out_rows = GFXTUNE_OUT_ROWS != GFXTUNE_SORTED;
    static constexpr bool finds_weights = GFXTUNE_WEIGHT != GFXTUNE_NONE;

    // Past a tile's last token, the entries repeat that one's.
    struct Batch {
        GroupTile tiles[batch_size];
        alignas(16) int a_rows[finds_a_rows ? entries : 1];
        alignas(16) int out_rows[finds_out_rows ? entries : 1];
        alignas(16) float weights[finds_weights ? entries : 1];
        uint64_t described, routed, spent;
    };

    Batch *batches;
    unsigned number = 0, place = 0; // of the present batch, and of the tile in it

    // For one thread, before the workgroup first meets.
    GFXTUNE_INLINE void set_up() const {
        GFXTUNE_UNROLL
        for (int i = 0; i < buffers; i++) {
            ptx::init_barrier(ptx::shared_address(&batches[i].described), 32);
            ptx::init_barrier(ptx::shared_address(&batches[i].routed), 64);
            ptx::init_barrier(ptx::shared_address(&batches[i].spent), S::consumer_warps);
        }
    }

    GFXTUNE_INLINE Batch &batch() const {
        return batches[number % buffers];
    }
    GFXTUNE_INLINE unsigned lap() const {
        return number / buffers % 2;
    }

    GFXTUNE_INLINE GroupTile await_tile() const {
        if (place == 0)
            ptx::await(ptx::shared_address(&batch().described), lap());
        return batch().tiles[place];
    }

    GFXTUNE_INLINE void await_routes() const {
        ptx::await(ptx::shared_address(&batch().routed), lap());
    }

    GFXTUNE_INLINE int a_row(const GroupTile &tile, int token) const {
        return finds_a_rows ? batch().a_rows[place * S::columns + token]
                            : tile.start + min(token, tile.tokens - 1);
    }
    GFXTUNE_INLINE int out_row(const GroupTile &tile, int token) const {
        return finds_out_rows ? batch().out_rows[place * S::columns + token] : tile.start + token;
    }
    GFXTUNE_INLINE float weight(int token) const {
        return finds_weights ? batch().weights[place * S::columns + token] : 1;
    }

    // Producers are done with a tile before its consumers are, so only these count.
    GFXTUNE_INLINE void leave_tile(bool is_consumer) {
        if (++place < batch_size)
            return;
        if (is_consumer) {
            await_routes(); // or its barrier could be a lap behind when the buffer is next used
            __syncwarp();
            if (threadIdx.x % 32 == 0)
                ptx::arrive(ptx::shared_address(&batch().spent));
        }
        place = 0;
        number++;
    }
};

} // namespace gfxtune

#endif
