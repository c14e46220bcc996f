// Takes a warp group's sums through the epilogue and out, for a swapped shape. A slab's 64 rows are
// then 64 neighbours in each row of the output. Results of 16 bits, and C, are transposed on their
// way through shared memory, so that they move as whole lines of the cache. Their runs of eight
// must be whole and aligned.
#ifndef GFXTUNE_HOPPER_SWAPPED_WRITER_H
#define GFXTUNE_HOPPER_SWAPPED_WRITER_H

#include <gfxtune/gpu/sinks.h>
#include <gfxtune/hopper/shape.h>

namespace gfxtune {

// What both writers share. A piece is 16 columns of a slab, and they go across the slabs first.
template <class S> struct SwappedPieces {
    static constexpr bool defers = false;
    static constexpr int pieces = S::slabs * ((S::columns + 15) / 16);
    static constexpr int lead = 2; // pieces by which their inputs are fetched ahead
    typedef OutputSink::Extra<1> Extras[8];

    const Launch &launch;
    gfxtune_sizes sizes;
    char *buffers;
    unsigned warp, lane = threadIdx.x % 32;

    // Of a lane. The tile's last piece may be half as wide.
    static GFXTUNE_INLINE constexpr int sums_in(int piece) {
        return piece / S::slabs * 16 + 8 < S::columns ? 8 : 4;
    }
    template <class Sums> static GFXTUNE_INLINE auto sums_of(Sums &sums, int piece) {
        return sums[piece % S::slabs] + piece / S::slabs * 8;
    }
    GFXTUNE_INLINE int row_of(const Work &work, int piece, int i) const {
        return work.row + S::warp_row(warp, piece % S::slabs) + i / 2 % 2 * 8 + lane / 4;
    }
    GFXTUNE_INLINE int column_of(const Work &work, int piece, int i) const {
        return work.column + piece / S::slabs * 16 + i / 4 * 8 + lane % 4 * 2 + i % 2;
    }

    // What lies past the end reads from inside instead, which takes no branch, and is never stored.
    template <Beta BETA>
    GFXTUNE_INLINE void fetch(Extras &extras, const Work &work, int piece) const {
        GFXTUNE_UNROLL
        for (int i = 0; i < sums_in(piece); i++)
            extras[i] = OutputSink{launch.p, work.batch}.fetch_at<1, true, BETA>(
                gfxtune_place_of(&launch.p, work.batch,
                                 min(column_of(work, piece, i), (int)sizes.columns - 1),
                                 min(row_of(work, piece, i), (int)sizes.rows - 1)),
                1);
    }

    // Calls put(piece, extras).
    template <Beta BETA, class Put>
    GFXTUNE_INLINE void each_piece(const Work &work, Put put) const {
        constexpr bool has_inputs = BETA != ZERO || OutputSink::has_operands;
        Extras extras[has_inputs ? pieces : 1] = {};
        GFXTUNE_UNROLL
        for (int piece = has_inputs ? -lead : 0; piece < pieces; piece++) {
            if constexpr (has_inputs)
                if (piece + lead < pieces)
                    fetch<BETA>(extras[piece + lead], work, piece + lead);
            if (piece >= 0)
                put(piece, extras[has_inputs ? piece : 0]);
        }
    }

    // Nothing is ever held back.
    template <class Between> GFXTUNE_INLINE void put_held(Between) const {}
};

template <class S> struct ElementWriter : SwappedPieces<S> {
    static constexpr int bytes = 0;

    GFXTUNE_INLINE void write(const typename S::Sums &sums, const Work &work) const {
        const gfxtune_args &p = this->launch.p;
        this->template each_piece<UNKNOWN>(work, [&](int piece,
                                                     const OutputSink::Extra<1> *extras) {
            GFXTUNE_UNROLL
            for (int i = 0; i < this->sums_in(piece); i++) {
                int row = this->row_of(work, piece, i), column = this->column_of(work, piece, i);
                gfxtune_out *to = p.out + gfxtune_place_of(&p, work.batch, column, row).out;
                gfxtune_out value = OutputSink{p, work.batch}
                                        .results<1>({{this->sums_of(sums, piece)[i]}}, extras[i])
                                        .at[0];
                if (row < this->sizes.rows && column < this->sizes.columns)
                    *to = value;
            }
        });
    }
};

template <class S> struct TransposingWriter : SwappedPieces<S> {
    typedef Pack<uint32_t, 4> Run;
    typedef typename S::Sums Sums;
    using SwappedPieces<S>::lane, SwappedPieces<S>::warp, SwappedPieces<S>::pieces;

    static constexpr int bytes = S::groups * 2 * 128 * sizeof(Run);

    // A thread's runs in the output, one in each piece. Eight neighbouring lanes have a column.
    struct Runs {
        int64_t first, leading;
        int rows, columns; // that are left, from the first on

        GFXTUNE_INLINE bool has(int piece) const {
            return (piece % S::slabs * 64 < rows) & (piece / S::slabs * 16 < columns);
        }
        GFXTUNE_INLINE int64_t distance(int piece) const {
            return piece / S::slabs * 16 * leading + piece % S::slabs * 64;
        }
    };

    GFXTUNE_INLINE Runs runs_of(const Work &work) const {
        int row = work.row + S::first_slab(warp) * 64 + lane % 8 * 8,
            column = work.column + run_column();
        int64_t first = gfxtune_place_of(&this->launch.p, work.batch, column, row).out;
        return {first, gfxtune_place_of(&this->launch.p, work.batch, column + 1, row).out - first,
                (int)this->sizes.rows - row,
                min((int)this->sizes.columns, work.column + S::columns) - column};
    }

    // A group has two buffers. In them, the exclusive or avoids bank conflicts.
    GFXTUNE_INLINE unsigned run_column() const {
        return warp % 4 * 4 + lane / 8;
    }
    GFXTUNE_INLINE Run *buffer(int which) const {
        return (Run *)this->buffers + (warp / 4 * 2 + which) * 128;
    }
    GFXTUNE_INLINE Run *own_run(int which) const {
        return buffer(which) + run_column() * 8 + (lane ^ run_column()) % 8;
    }
    GFXTUNE_INLINE Run *matrix_row(int which) const {
        return buffer(which) + (lane / 16 * 8 + lane % 8) * 8 +
               ((warp % 4 * 2 + lane / 8 % 2) ^ lane % 8);
    }

    // A copy of the sums would take as many registers again, so integer ones hold a float's bits.
    static GFXTUNE_INLINE void hold(float &sum, float value) {
        sum = value;
    }
    static GFXTUNE_INLINE void hold(int32_t &sum, float value) {
        sum = gfxtune_float_bits(value);
    }
    static GFXTUNE_INLINE float held(float sum) {
        return sum;
    }
    static GFXTUNE_INLINE float held(int32_t sum) {
        return gfxtune_bits_float(sum);
    }

    // Scales the sums too. Few problems have a C, so this is a loop, which is quick to compile.
    GFXTUNE_INLINE void add_c(Sums &sums, const Runs &runs) const {
        gfxtune_scaling scaling = gfxtune_scaling_of(&this->launch.p);
        auto fetch = [&](int piece) {
            return runs.has(piece) ? *(const Run *)(scaling.c + runs.first + runs.distance(piece))
                                   : Run{};
        };
        Run next = fetch(0), later = fetch(1);
        // Registers cannot be indexed, and from an equality the compiler would make an index.
        unsigned this_piece = 1;
        _Pragma("unroll 1") for (int turn = 0; turn < pieces; turn++, this_piece *= 2) {
            *own_run(1) = next;
            next = later;
            later = fetch(turn + 2);
            ptx::sync_group(warp / 4);
            uint32_t c[4];
            ptx::load_matrices<true>(c, matrix_row(1));
            ptx::sync_group(warp / 4);
            gfxtune_real addends[8];
            GFXTUNE_UNROLL
            for (int i = 0; i < 8; i++) {
                gfxtune_out element = c[i / 2] >> i % 2 * 16;
                addends[i] = scaling.beta * gfxtune_read_out(&element, 0);
            }
            GFXTUNE_UNROLL
            for (int piece = 0; piece < pieces; piece++) {
                if (!(this_piece >> piece & 1))
                    continue;
                gfxtune_sum *own = this->sums_of(sums, piece);
                GFXTUNE_UNROLL
                for (int i = 0; i < this->sums_in(piece); i++)
                    hold(own[i], scaling.alpha * held(own[i]) + addends[i]);
            }
        }
    }

    GFXTUNE_INLINE void write(Sums &sums, const Work &work) const {
        gfxtune_scaling scaling = gfxtune_scaling_of(&this->launch.p);
        Runs runs = runs_of(work);
        GFXTUNE_UNROLL
        for (int e = 0; e < S::slabs * S::columns / 2; e++)
            hold(sums[e % S::slabs][e / S::slabs], sums[e % S::slabs][e / S::slabs]);
        ptx::sync_group(warp / 4); // the last tile has left the buffers
        if (scaling.beta != 0)
            add_c(sums, runs);
        gfxtune_real alpha = scaling.beta != 0 ? 1 : scaling.alpha;
        gfxtune_out *out = this->launch.p.out + runs.first;
        // The buffers take turns, so one barrier is enough.
        this->template each_piece<ZERO>(work, [&](int piece, const OutputSink::Extra<1> *extras) {
            uint32_t results[4] = {};
            GFXTUNE_UNROLL
            for (int i = 0; i < this->sums_in(piece); i++) {
                gfxtune_real operands[GFXTUNE_OPERAND_COUNT];
                extras[i].operands.read(0, operands);
                gfxtune_real value =
                    alpha * held(this->sums_of(sums, piece)[i]) + 0; // as with no C
                results[i / 2] |= (uint32_t)gfxtune_apply_epilogue(value, operands) << i % 2 * 16;
            }
            ptx::store_matrices<true>(matrix_row(piece % 2), results);
            ptx::sync_group(warp / 4);
            Run run = *own_run(piece % 2), *to = (Run *)(out + piece % S::slabs * 64);
            if (runs.has(piece))
                *to = run;
            out += piece % S::slabs == S::slabs - 1 ? 16 * runs.leading : 0;
        });
    }
};

template <class S>
using SwappedWriter = Either<sizeof(gfxtune_out) == 2, TransposingWriter<S>, ElementWriter<S>>;

} // namespace gfxtune

#endif
