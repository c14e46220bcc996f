// Takes a consumer warp's sums through the epilogue and out, for a swapped shape. The warp's 16
// rows are then 16 neighbours in each row of the output. Results of 16 bits are transposed on their
// way through shared memory, and leave in runs of eight, which must be whole and aligned.
#ifndef GFXTUNE_HOPPER_SWAPPED_WRITER_H
#define GFXTUNE_HOPPER_SWAPPED_WRITER_H

#include <gfxtune/gpu/sinks.h>
#include <gfxtune/hopper/shape.h>

namespace gfxtune {

template <class S> struct SwappedWriter {
    static constexpr bool transposes = sizeof(gfxtune_out) == 2, defers = false;
    static constexpr int buffer_bytes = 16 * 16 * 2, bytes = S::consumer_warps * buffer_bytes;
    static constexpr int pieces = (S::columns + 15) / 16; // of 16 x 16, in a slab

    // Each lies as the sums do.
    union Piece {
        gfxtune_out at[8];
        uint32_t matrices[4];
    };
    typedef Piece Results[S::slabs][pieces];

    const Launch &launch;
    gfxtune_sizes sizes;
    char *buffers;
    unsigned warp, lane = threadIdx.x % 32;

    GFXTUNE_INLINE int row_of(const Work &work, int slab, int i) const {
        return work.row + S::warp_row(warp, slab) + i / 2 % 2 * 8 + lane / 4;
    }
    GFXTUNE_INLINE int column_of(const Work &work, int i) const {
        return work.column + i / 4 * 8 + lane % 4 * 2 + i % 2;
    }

    // What lies past the end reads from inside instead, which takes no branch, and is never stored.
    template <Beta BETA>
    GFXTUNE_INLINE void finish(const typename S::Sums &sums, const Work &work,
                               Results &results) const {
        OutputSink sink{launch.p, work.batch};
        GFXTUNE_UNROLL
        for (int e = 0; e < S::slabs * S::columns / 2; e++) {
            int slab = e / (S::columns / 2), i = e % (S::columns / 2);
            OutputSink::Extra<1> extra = {};
            if constexpr (BETA == NONZERO || OutputSink::has_operands)
                extra = sink.fetch_at<1, true, BETA>(
                    gfxtune_place_of(&launch.p, work.batch,
                                     min(column_of(work, i), (int)sizes.columns - 1),
                                     min(row_of(work, slab, i), (int)sizes.rows - 1)),
                    1);
            results[slab][i / 8].at[i % 8] = sink.results<1>({{sums[slab][i]}}, extra).at[0];
        }
    }

    // Each lane ends up with half of one row of the piece. The exclusive or avoids bank conflicts.
    GFXTUNE_INLINE Pack<gfxtune_out, 8> transposed(const Piece &piece) const {
        auto *runs = (Pack<gfxtune_out, 8> *)(buffers + warp * buffer_bytes);
        unsigned source = lane / 16 * 16 + lane % 2 * 8 + lane / 2 % 8;
        __syncwarp();
        ptx::store_matrices<true>(runs + (lane ^ lane / 8 % 2 * 4), piece.matrices);
        __syncwarp();
        return runs[source ^ lane % 2 * 4];
    }

    GFXTUNE_INLINE void store(const Results &results, const Work &work) const {
        int64_t corner = gfxtune_place_of(&launch.p, work.batch, work.column, work.row).out,
                leading =
                    gfxtune_place_of(&launch.p, work.batch, work.column + 1, work.row).out - corner;
        int rows = at_most(sizes.rows - work.row, S::rows),
            columns = at_most(sizes.columns - work.column, S::columns);
        constexpr int stores = transposes ? pieces : S::columns / 2;
        GFXTUNE_UNROLL
        for (int e = 0; e < S::slabs * stores; e++) {
            int slab = e % S::slabs, i = e / S::slabs;
            int row = transposes ? S::warp_row(warp, slab) + lane % 2 * 8 : row_of({}, slab, i),
                column = transposes ? i * 16 + lane / 2 : column_of({}, i);
            gfxtune_out *to = launch.p.out + corner + column * leading + row;
            if constexpr (transposes) {
                Pack<gfxtune_out, 8> run = transposed(results[slab][i]);
                if (row < rows && column < columns)
                    *(Pack<gfxtune_out, 8> *)to = run;
            } else if (row < rows && column < columns) {
                *to = results[slab][i / 8].at[i % 8];
            }
        }
    }

    GFXTUNE_INLINE void write(const typename S::Sums &sums, const Work &work) const {
        Results results = {};
        if (gfxtune_scaling_of(&launch.p).beta == 0)
            finish<ZERO>(sums, work, results);
        else
            finish<NONZERO>(sums, work, results);
        store(results, work);
    }

    // Nothing is ever held back.
    template <class Between> GFXTUNE_INLINE void put_held(Between) const {}
};

} // namespace gfxtune

#endif
