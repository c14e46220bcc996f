// A schedule that keeps every SM busy when the tiles do not come out even: a kind of stream-K.
//
// Clusters take whole tiles until fewer are left than there are clusters. Each of those tiles then
// gets an owner, which multiplies the first part of k. The clusters that would be idle are helpers.
// They multiply the rest in equal pieces, and leave their sums in the workspace:
//
//     many helpers                     few helpers
//     tile 0  [ owner | h0 | h2 ]      tile 0  [ owner         | h0 ]
//     tile 1  [ owner | h1 | h3 ]      tile 1  [ owner         | h0 ]
//                                      tile 2  [ owner         | h0 ]
//
// The owner adds the pieces in order, so results repeat exactly. Unlike in classic stream-K, all
// owners are at the same k at the same time, and still share their loads in L2.
//
// Helpers are the first clusters of the grid and wait for nobody, so there is no deadlock if only
// part of the grid fits on the card. A flag for each warp says that its sums are there. The owner
// lowers it again, and a raised flag is 64 bits that nothing else writes, so the workspace needs no
// clearing.
#ifndef GFXTUNE_HOPPER_STREAM_K_H
#define GFXTUNE_HOPPER_STREAM_K_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/hopper/schedule.h>

namespace gfxtune {

// The workspace has, for each workgroup, 16 flags; and after all those, for each, a tile of sums.
template <class S> struct StreamKSchedule {
    static_assert(!S::pingpong, "groups that take turns need tiles of equal length");
    typedef Pack<gfxtune_sum, 4> Run;
    static constexpr int flags_each = 16;
    static constexpr uint64_t raised = 0xffd3a95bffa6c17d; // two NaNs that no arithmetic gives
    // Storing or adding a piece's sums takes about as long as multiplying this many slots.
    static constexpr int handover = (4 + S::lines - 1) / S::lines;

    TileSchedule<S> tiles;
    unsigned whole, owners, helpers; // the tiles that are not shared, and then the clusters
    unsigned pieces, piece_count;    // for each shared tile, and the slots in each
    unsigned end;

    static GFXTUNE_INLINE unsigned clusters() {
        return gridDim.x / S::peers;
    }
    static GFXTUNE_INLINE unsigned cluster() {
        return blockIdx.x / S::peers;
    }

    GFXTUNE_INLINE explicit StreamKSchedule(const gfxtune_sizes &sizes) : tiles(sizes) {
        owners = tiles.end % clusters();
        whole = tiles.end - owners;
        helpers = clusters() - owners;
        // Each further piece saves less, and costs the owner as much to add.
        unsigned most = min(1 + tiles.count / (5 * handover), 15U);
        pieces = max(min(helpers / max(owners, 1U), most), 1U);
        unsigned all = owners * pieces, each = (all + helpers - 1) / helpers;
        // So that a helper has handed over its last piece by the time that the owners are done.
        piece_count = (tiles.count - min(each * handover, tiles.count)) / (pieces + each);
        unsigned mine = !is_helper()  ? 1
                        : piece_count ? (all + helpers - 1 - cluster()) / helpers
                                      : 0;
        end = whole + mine * clusters();
    }

    GFXTUNE_INLINE bool is_helper() const {
        return cluster() < helpers;
    }

    GFXTUNE_INLINE unsigned owner_count() const {
        return tiles.count - pieces * piece_count;
    }

    // Pieces are numbered through the first of every tile, then the second, and so on.
    GFXTUNE_INLINE unsigned piece_at(unsigned index) const {
        return cluster() + (index - whole) / clusters() * helpers;
    }

    GFXTUNE_INLINE int count_at(unsigned index) const {
        return index < whole ? tiles.count : is_helper() ? piece_count : owner_count();
    }

    template <class Ring> GFXTUNE_INLINE Work at(unsigned index, const Ring &ring) const {
        unsigned tile = index < whole ? index : index - helpers, first = 0;
        if (index >= whole && is_helper()) {
            tile = whole + piece_at(index) % owners;
            first = owner_count() + piece_at(index) / owners * piece_count;
        }
        Work work = tiles.at(tile, ring);
        return {work.batch, work.row, work.column, (int)first, count_at(index)};
    }

    static GFXTUNE_INLINE uint64_t *flag_of(const Launch &launch, unsigned piece, unsigned warp) {
        unsigned workgroup = piece * S::peers + blockIdx.x % S::peers;
        return (uint64_t *)launch.p.workspace + workgroup * flags_each + warp;
    }

    // A lane's runs lie 32 apart.
    static GFXTUNE_INLINE Run *sums_of(const Launch &launch, unsigned piece, unsigned warp) {
        unsigned workgroup = piece * S::peers + blockIdx.x % S::peers;
        return (Run *)((uint64_t *)launch.p.workspace + gridDim.x * flags_each) +
               (workgroup * S::consumer_warps + warp) * (S::slabs * S::columns / 8 * 32) +
               threadIdx.x % 32;
    }

    template <int COUNT>
    static GFXTUNE_INLINE void hand_over(const Launch &launch,
                                         const gfxtune_sum (&sums)[S::slabs][COUNT], unsigned piece,
                                         unsigned warp) {
        constexpr int runs = COUNT / 4; // of a lane, in a slab
        Run *to = sums_of(launch, piece, warp);
        GFXTUNE_UNROLL
        for (int i = 0; i < S::slabs * runs; i++) {
            const gfxtune_sum *from = sums[i / runs] + i % runs * 4;
            to[i * 32] = {{from[0], from[1], from[2], from[3]}};
        }
        __syncwarp();
        ptx::raise_flag(flag_of(launch, piece, warp), raised);
    }

    template <int COUNT>
    GFXTUNE_INLINE void add_pieces(const Launch &launch, gfxtune_sum (&sums)[S::slabs][COUNT],
                                   unsigned warp) const {
        constexpr int runs = COUNT / 4;
        unsigned first = cluster() - helpers;
        uint64_t *flag = flag_of(launch, first + min(threadIdx.x % 32, pieces - 1) * owners, warp);
        ptx::await_flag(flag, raised);
        __syncwarp();
        *flag = 0;
        _Pragma("unroll 1") for (unsigned piece = 0; piece < pieces; piece++) {
            const Run *from = sums_of(launch, first + piece * owners, warp);
            GFXTUNE_UNROLL
            for (int i = 0; i < S::slabs * runs; i++) {
                Run run = from[i * 32];
                GFXTUNE_UNROLL
                for (int e = 0; e < 4; e++)
                    sums[i / runs][i % runs * 4 + e] += run.at[e];
            }
        }
    }

    template <class Sums>
    GFXTUNE_INLINE bool complete(const Launch &launch, Sums &sums, unsigned index,
                                 unsigned warp) const {
        if (index < whole || piece_count == 0)
            return true;
        if (is_helper())
            hand_over(launch, sums, piece_at(index), warp);
        else
            add_pieces(launch, sums, warp);
        return !is_helper();
    }
};

} // namespace gfxtune

#endif
