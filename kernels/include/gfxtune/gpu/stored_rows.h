// Where the rows of a tile are kept, for loaders of matrices. A grouped GEMM gathers A's through
// the routing, and takes B's from both halves of a gate in turn.
#ifndef GFXTUNE_STORED_ROWS_H
#define GFXTUNE_STORED_ROWS_H

#include <gfxtune/product.h>

namespace gfxtune {

#ifdef GFXTUNE_OP_GROUPED_GEMM
template <int SIDE>
constexpr bool is_gathered =
    SIDE == GFXTUNE_SIDE_A ? GFXTUNE_A_ROWS != GFXTUNE_SORTED : GFXTUNE_HAS_HALVES;
#else
template <int SIDE> constexpr bool is_gathered = false;
#endif

// Rows from `end` on are taken as the last.
template <int SIDE>
GFXTUNE_INLINE int64_t stored_row(const gfxtune_args &p, int64_t row, int64_t end) {
    row = gfxtune_min(row, end - 1);
    return is_gathered<SIDE> ? gfxtune_row_part(&p, SIDE, row).at[0] : row;
}

} // namespace gfxtune

#endif
