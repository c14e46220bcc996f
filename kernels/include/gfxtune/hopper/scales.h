// How a warp copies block scales into the pipeline's slots. A step's `Scales` has
//
//   bytes: in each slot
//   Scales(launch, work)
//   copy(to, slot): starts cp.async for that slot of k
//   prefetch(slot): asks L2 for the same
//
// The copies are asynchronous, and as far ahead as the tiles' are: behind a full ring of loads, an
// ordinary load would take as long as the whole ring does.
#ifndef GFXTUNE_HOPPER_SCALES_H
#define GFXTUNE_HOPPER_SCALES_H

#include <gfxtune/hopper/shape.h>

namespace gfxtune {

// Where one array of scales or of zero points lies in memory. Strides are in bytes.
struct ScaleArray {
    const char *start;
    int64_t row_stride, block_stride;
    int last_row, last_block;
};

// Copies a table of BLOCKS x PIECES pieces of BYTES. A block stands for DEPTH positions of k, and a
// piece for ROWS rows of the tile. In the array, ARRAY_ROWS by ARRAY_DEPTH of those share an entry.
// What lies past the array's end repeats its last piece, so that it is as finite as that is.
template <int BLOCKS, int DEPTH, int PIECES, int ROWS, int BYTES, int ARRAY_ROWS, int ARRAY_DEPTH>
struct ScaleTable {
    static constexpr int block_bytes = PIECES * BYTES,
                         bytes = (BLOCKS * block_bytes + 15) / 16 * 16;

    ScaleArray array;
    unsigned first_row;

    template <class Visit> GFXTUNE_INLINE void each_piece(unsigned slot, Visit visit) const {
        _Pragma("unroll 2") for (unsigned i = threadIdx.x % 32; i < BLOCKS * PIECES; i += 32) {
            int row = (first_row + i % PIECES * ROWS) / ARRAY_ROWS,
                block = (slot * BLOCKS + i / PIECES) * DEPTH / ARRAY_DEPTH;
            visit(i * BYTES, array.start + min(row, array.last_row) * array.row_stride +
                                 min(block, array.last_block) * array.block_stride);
        }
    }

    GFXTUNE_INLINE void copy(char *to, int slot) const {
        each_piece(slot, [&](unsigned offset, const char *from) {
            ptx::copy_async<BYTES>(to + offset, from, BYTES);
        });
    }

    GFXTUNE_INLINE void prefetch(int slot) const {
        each_piece(slot, [](unsigned, const char *from) { ptx::prefetch_line(from); });
    }
};

} // namespace gfxtune

#endif
