// Takes a warp group's sums through the epilogue and out, for a swapped shape. A slab's 64 rows are
// then 64 neighbours in each row of the output. Results of 16 bits are transposed on their way
// through shared memory, so that they leave as whole lines of the cache. Their runs of eight must
// be whole and aligned.
#ifndef GFXTUNE_HOPPER_SWAPPED_WRITER_H
#define GFXTUNE_HOPPER_SWAPPED_WRITER_H

#include <gfxtune/gpu/sinks.h>
#include <gfxtune/hopper/shape.h>

namespace gfxtune {

template <class S> struct SwappedWriter {
    static constexpr bool transposes = sizeof(gfxtune_out) == 2, defers = false;
    typedef Pack<gfxtune_out, 8> Run;
    static constexpr int bytes = transposes ? S::groups * 2 * 128 * sizeof(Run) : 0;
    static constexpr int pieces = (S::columns + 15) / 16; // of 16 columns, in a slab

    // Each lies as the sums do.
    union Piece {
        gfxtune_out at[8];
        uint32_t matrices[4];
    };
    typedef Piece Results[S::slabs][pieces];

    const Launch &launch;
    gfxtune_sizes sizes;
    char *buffers;
    unsigned warp, lane = threadIdx.x % 32, turn = 0;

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

    // Eight neighbouring lanes end up with one column of the group's pieces. Two buffers take
    // turns, so one barrier is enough. The exclusive or avoids bank conflicts.
    GFXTUNE_INLINE Run transposed(const Piece &piece) {
        Run *runs = (Run *)buffers + (warp / 4 * 2 + turn++ % 2) * 128;
        auto place = [&](unsigned column, unsigned run) { return column * 8 + (run ^ column % 8); };
        ptx::store_matrices<true>(
            runs + place(lane / 16 * 8 + lane % 8, warp % 4 * 2 + lane / 8 % 2), piece.matrices);
        ptx::sync_group(warp / 4);
        return runs[place(warp % 4 * 4 + lane / 8, lane % 8)];
    }

    GFXTUNE_INLINE void store(const Results &results, const Work &work) {
        int64_t corner = gfxtune_place_of(&launch.p, work.batch, work.column, work.row).out,
                leading =
                    gfxtune_place_of(&launch.p, work.batch, work.column + 1, work.row).out - corner;
        int rows = at_most(sizes.rows - work.row, S::rows),
            columns = at_most(sizes.columns - work.column, S::columns);
        constexpr int stores = transposes ? pieces : S::columns / 2;
        GFXTUNE_UNROLL
        for (int e = 0; e < S::slabs * stores; e++) {
            int slab = e % S::slabs, i = e / S::slabs;
            int row = transposes ? (S::first_slab(warp) + slab) * 64 + lane % 8 * 8
                                 : row_of({}, slab, i),
                column = transposes ? i * 16 + warp % 4 * 4 + lane / 8 : column_of({}, i);
            gfxtune_out *to = launch.p.out + corner + column * leading + row;
            if constexpr (transposes) {
                Run run = transposed(results[slab][i]);
                if (row < rows && column < columns)
                    *(Run *)to = run;
            } else if (row < rows && column < columns) {
                *to = results[slab][i / 8].at[i % 8];
            }
        }
    }

    GFXTUNE_INLINE void write(const typename S::Sums &sums, const Work &work) {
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
