// Takes a consumer warp's sums through the epilogue and out, in pieces of 16 rows. They pass
// through the shape's small `buffers`: to TMA, or with one buffer to ordinary stores, which take
// any alignment.
#ifndef GFXTUNE_HOPPER_WRITER_H
#define GFXTUNE_HOPPER_WRITER_H

#include <gfxtune/gpu/sinks.h>
#include <gfxtune/hopper/shape.h>

namespace gfxtune {

template <class S> struct TileWriter {
    typedef typename S::Sums Sums;

    static constexpr int row_bytes = S::columns * sizeof(gfxtune_out);
    static constexpr int chunk_bytes = common_divisor(row_bytes, S::widest_store);
    static constexpr int chunk_columns = chunk_bytes / sizeof(gfxtune_out);
    static constexpr int chunks = S::columns / chunk_columns, pieces = S::slabs * chunks;
    static constexpr int buffer_bytes = 16 * chunk_bytes;
    static constexpr int bytes = S::consumer_warps * S::buffers * buffer_bytes;
    static constexpr bool bulk_stores = S::buffers > 1;
    // A large tile's narrow results wait in spare registers, and leave while the next tile is
    // multiplied.
    static constexpr bool defers = S::rows * S::columns > 16384 &&
                                   sizeof(gfxtune_out) == 2 && S::groups == 2 && !S::pingpong &&
                                   !S::gathers && GFXTUNE_DTYPE != GFXTUNE_F8;

    static constexpr int pairs = chunk_columns / 4; // of a piece, in each lane
    typedef OutputSink::Extra<2> Extras[pairs];
    union Piece {
        Pack<gfxtune_out, 2> pair[pairs];
        uint32_t matrices[(pairs + 3) / 4][4];
    };

    const Launch &launch;
    gfxtune_sizes sizes;
    char *buffers;
    unsigned warp, lane = threadIdx.x % 32, turn = 0;
    bool has_c = gfxtune_scaling_of(&launch.p).beta != 0;

    Work work;
    Piece held[pieces];
    int sent = pieces;

    // As TMA swizzles.
    static GFXTUNE_INLINE unsigned place(unsigned row, unsigned column) {
        return row * chunk_bytes +
               (column * sizeof(gfxtune_out) ^ row * chunk_bytes / 128 % (chunk_bytes / 16) * 16);
    }

    static GFXTUNE_INLINE gfxtune_place moved_along(gfxtune_place place, int64_t distance) {
        return {place.out + distance,
                place.c + distance,
                place.m + (GFXTUNE_OUT_ROW_MAJOR ? 0 : distance),
                place.n + (GFXTUNE_OUT_ROW_MAJOR ? distance : 0),
                place.crosswise + distance * place.crosswise_step,
                place.crosswise_step};
    }

    // What lies past the end reads from inside instead, which takes no branch, and is never stored.
    template <Beta BETA, bool RAGGED> GFXTUNE_INLINE void fetch(Extras &extras, int piece) const {
        OutputSink sink{launch.p, work.batch};
        int row = work.row + S::warp_row(warp, piece / chunks) + lane / 4,
            last_row = sizes.rows - 1;
        int first = work.column + lane % 4 * 2, left = sizes.columns - first;
        gfxtune_place places[] = {
            gfxtune_place_of(&launch.p, work.batch, min(row, last_row), first),
            gfxtune_place_of(&launch.p, work.batch, min(row + 8, last_row), first)};
        GFXTUNE_UNROLL
        for (int i = 0; i < pairs; i++) {
            int along = piece % chunks * chunk_columns + i / 2 * 8;
            extras[i] = sink.fetch_at<2, bulk_stores, BETA>(
                moved_along(places[i % 2], !RAGGED || along < left ? along : -first),
                !RAGGED || along + 1 < left ? 2 : 1);
        }
    }

    GFXTUNE_INLINE void send(const char *buffer, int batch, int row, int column) const {
        if constexpr (bulk_stores)
            ptx::publish_to_copy_engine();
        __syncwarp();
        if constexpr (bulk_stores) {
            if (ptx::elect_one_lane())
                ptx::store_box(launch.out, {column, row, batch}, ptx::shared_address(buffer));
            return;
        }
        int64_t first = gfxtune_place_of(&launch.p, batch, row, column).out,
                leading = gfxtune_place_of(&launch.p, batch, row + 1, column).out - first;
        gfxtune_out *out = launch.p.out + first;
        int rows = at_most(sizes.rows - row, 16),
            columns = at_most(sizes.columns - column, chunk_columns);
        _Pragma("unroll 4") for (int line = 0; line < rows; line++, out += leading) {
            GFXTUNE_UNROLL
            for (int i = 0; i < chunk_columns; i += 32)
                if (i + lane < columns)
                    out[i + lane] = *(const gfxtune_out *)(buffer + place(line, i + lane));
        }
    }

    GFXTUNE_INLINE void put(int piece) {
        char *buffer = buffers + (warp * S::buffers + turn++ % S::buffers) * buffer_bytes;
        ptx::await_stores<S::buffers - 1>();
        __syncwarp();
        GFXTUNE_UNROLL
        for (int i = 0; i < pairs; i++) {
            if constexpr (sizeof(gfxtune_out) != 2)
                *(Pack<gfxtune_out, 2> *)(buffer +
                                          place(i % 2 * 8 + lane / 4, i / 2 * 8 + lane % 4 * 2)) =
                    held[piece].pair[i];
            else if (i % 4 == 0)
                ptx::store_matrices(buffer + place(lane % 16, i * 4 + lane / 16 * 8),
                                    held[piece].matrices[i / 4]);
        }
        send(buffer, work.batch, work.row + S::warp_row(warp, piece / chunks),
             work.column + piece % chunks * chunk_columns);
    }

    // Calls `between` before each piece that is still held.
    template <class Between> GFXTUNE_INLINE void put_held(Between between) {
        _Pragma("unroll 1") for (; defers && sent < pieces; sent++) {
            between();
            GFXTUNE_UNROLL
            for (int piece = 0; piece < pieces; piece++)
                if (piece == sent) // registers cannot be indexed
                    put(piece);
        }
    }

    // Operands are fetched further ahead as the pieces that have left free their registers.
    template <bool RAGGED> static GFXTUNE_INLINE int fetched_before(int piece) {
        int lead = RAGGED   ? 0
                   : defers ? 1
                            : min(piece + (S::slabs * S::columns <= 128 || pairs < 16), 32 / pairs);
        return piece < 0 ? 0 : piece + 1 + lead;
    }

    template <Beta BETA, bool RAGGED> GFXTUNE_INLINE void finish(const Sums &sums) {
        OutputSink sink{launch.p, work.batch};
        Extras extras[pieces];
        GFXTUNE_UNROLL
        for (int piece = 0; piece < pieces; piece++) {
            GFXTUNE_UNROLL
            for (int next = 0; next < pieces; next++)
                if (next >= fetched_before<RAGGED>(piece - 1) &&
                    next < fetched_before<RAGGED>(piece))
                    fetch<BETA, RAGGED>(extras[next], next);
            const gfxtune_sum *from = sums[piece / chunks] + piece % chunks * chunk_columns / 2;
            GFXTUNE_UNROLL
            for (int i = 0; i < pairs; i++)
                held[piece].pair[i] =
                    sink.results<2>({{from[2 * i], from[2 * i + 1]}}, extras[piece][i]);
            if (!defers)
                put(piece);
        }
    }

    // Nothing may be held. Most tiles are whole, and their operands lie at constant distances.
    GFXTUNE_INLINE void write(const Sums &sums, const Work &finished) {
        work = finished;
        sent = 0;
        bool is_whole = work.column + S::columns <= sizes.columns;
        if (!has_c && (is_whole || !OutputSink::has_operands))
            finish<ZERO, false>(sums);
        else if (is_whole && !OutputSink::has_operands)
            finish<NONZERO, false>(sums);
        else if (has_c)
            finish<NONZERO, true>(sums);
        else
            finish<ZERO, true>(sums);
    }
};

} // namespace gfxtune

#endif
