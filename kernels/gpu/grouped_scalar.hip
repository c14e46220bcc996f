// A grouped GEMM without matrix cores, for every type, alignment and arch.
#include <gfxtune/gpu/scalar_block.h>
#include <gfxtune/product/group_tiles.h>

using namespace gfxtune;

template <int SIDE> struct GroupElement {
    const gfxtune_args &p;
    int64_t group, first_row, end;

    GFXTUNE_INLINE gfxtune_sum operator()(int row, int64_t k) const {
        // Rows past the end repeat the last one; their sums are never stored.
        gfxtune_part row_part = gfxtune_row_part(&p, SIDE, gfxtune_min(first_row + row, end - 1));
        return k < p.k ? gfxtune_element(&p, SIDE, group, row_part, gfxtune_k_part(&p, SIDE, k))
                       : 0;
    }
};

// As the sinks of <gfxtune/gpu/sinks.h>, one element at a time.
struct ElementSink {
    static constexpr int longest_run = GFXTUNE_SUMS_PER_OUTPUT;

    const gfxtune_args &p;
    int64_t group;

    struct Place {
        int64_t row, column;
    };

    template <int> GFXTUNE_INLINE Place open(int64_t row, int64_t column, int) const {
        return {row, column};
    }

    GFXTUNE_INLINE void store(Place place, Pack<gfxtune_sum, longest_run> sums) const {
        gfxtune_finish_at(&p, group, place.row, place.column, sums.at);
    }
};

GFXTUNE_KERNEL __launch_bounds__(scalar_threads) void kernel(gfxtune_args p) {
    int64_t across = gfxtune_ceil_div(p.n, BN), count = gfxtune_slot_count(&p, BM) * across;
    for (int64_t number = blockIdx.x; number < count; number += gridDim.x) {
        gfxtune_group_tile tile = gfxtune_tile_in_slot(&p, BM, number / across);
        if (tile.row >= tile.end)
            continue;
        int64_t column = number % across * BN;
        ScalarBlock<ScalarTile<BM, BK, true>, ScalarTile<BN, BK, GFXTUNE_B_IS_K_MAJOR>> block;
        block.accumulate(GroupElement<GFXTUNE_SIDE_A>{p, tile.group, tile.row, tile.end},
                         GroupElement<GFXTUNE_SIDE_B>{p, tile.group, column, p.n}, p.k);
        block.store(ElementSink{p, tile.group}, tile.row, column, tile.end, p.n);
    }
}
