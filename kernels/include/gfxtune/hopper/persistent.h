// Workgroups that stay for tile after tile, so that loading the next and storing the last overlap
// with arithmetic. Results leave through BUFFERS small buffers a warp: by the copy engine, or with
// one buffer by ordinary stores, which take any alignment.
#ifndef GFXTUNE_HOPPER_PERSISTENT_H
#define GFXTUNE_HOPPER_PERSISTENT_H

#include <gfxtune/hopper/pipeline.h>
#include <gfxtune/sinks.h>
#include <gfxtune/tile_order.h>

namespace gfxtune {

constexpr int threads = 128 * (groups + 1);
constexpr int row_bytes = BN * sizeof(gfxtune_out), chunk_bytes = row_bytes % 128 == 0  ? 128
                                                                  : row_bytes % 64 == 0 ? 64
                                                                                        : 32;
constexpr int chunk_columns = chunk_bytes / sizeof(gfxtune_out), chunks = BN / chunk_columns,
              buffer_bytes = 16 * chunk_bytes;
constexpr bool bulk_stores = BUFFERS > 1;

typedef Pipeline<consumer_warps * BUFFERS * buffer_bytes> Ring;

struct Schedule {
    unsigned down, across, total, count;

    GFXTUNE_INLINE explicit Schedule(const gfxtune_sizes &sizes)
        : down(gfxtune_ceil_div(sizes.rows, BM * CM)),
          across(gfxtune_ceil_div(sizes.columns, BN * CN)), total(down * across * sizes.batch),
          count(gfxtune_ceil_div(sizes.depth, tile_depth)) {}

    GFXTUNE_INLINE Work at(unsigned index, const Ring &ring) const {
        unsigned row, column;
        place_tile<BAND / (BM * CM)>(index % (down * across), down, across, row, column);
        return {(int)(index / (down * across)), (int)(row * CM + ring.peer_row()) * BM,
                (int)(column * CN + ring.peer_column()) * BN, 0, (int)count};
    }
};

struct Writer {
    const Launch &launch;
    gfxtune_sizes sizes;
    char *buffers;
    unsigned warp, lane = threadIdx.x % 32, turn = 0;

    typedef OutputSink::Extra<2> Extras[chunk_columns / 4];

    // As the copy engine swizzles.
    static GFXTUNE_INLINE unsigned place(unsigned row, unsigned column) {
        return row * chunk_bytes +
               (column * sizeof(gfxtune_out) ^ row * chunk_bytes / 128 % (chunk_bytes / 16) * 16);
    }

    GFXTUNE_INLINE void prefetch(const Work &work) const {
        constexpr int step = 128 / sizeof(gfxtune_out);
        OutputSink sink{launch.p, work.batch};
        GFXTUNE_UNROLL
        for (int slab = 0; slab < slabs; slab++) {
            int row = work.row + warp_row(warp, slab) + lane / 2;
            for (int column = work.column + lane % 2 * step; column < work.column + BN;
                 column += 2 * step)
                if (row < sizes.rows && column < sizes.columns)
                    sink.each_large_input(row, column,
                                          [](const void *address) { ptx::prefetch_line(address); });
        }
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
    template <Beta BETA>
    GFXTUNE_INLINE void fetch(Extras &extras, const Work &work, int piece) const {
        OutputSink sink{launch.p, work.batch};
        int row = work.row + warp_row(warp, piece / chunks) + lane / 4, last_row = sizes.rows - 1;
        int first = work.column + lane % 4 * 2, left = sizes.columns - first;
        gfxtune_place places[] = {
            gfxtune_place_of(&launch.p, work.batch, min(row, last_row), first),
            gfxtune_place_of(&launch.p, work.batch, min(row + 8, last_row), first)};
        GFXTUNE_UNROLL
        for (int i = 0; i < chunk_columns / 4; i++) {
            int along = piece % chunks * chunk_columns + i / 2 * 8;
            extras[i] = sink.fetch_at<2, bulk_stores, BETA>(
                moved_along(places[i % 2], along < left ? along : -first),
                along + 1 < left ? 2 : 1);
        }
    }

    GFXTUNE_INLINE void send(const char *buffer, int batch, int row, int column) const {
        if constexpr (bulk_stores)
            ptx::publish_to_copy_engine();
        __syncwarp();
        if constexpr (bulk_stores) {
            if (lane == 0)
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

    template <Beta BETA> GFXTUNE_INLINE void write(const Sums &sums, const Work &work) {
        OutputSink sink{launch.p, work.batch};
        Extras extras[2];
        fetch<BETA>(extras[0], work, 0);
        GFXTUNE_UNROLL
        for (int piece = 0; piece < slabs * chunks; piece++) {
            if (piece + 1 < slabs * chunks)
                fetch<BETA>(extras[(piece + 1) % 2], work, piece + 1);
            char *buffer = buffers + (warp * BUFFERS + turn++ % BUFFERS) * buffer_bytes;
            ptx::await_stores<BUFFERS - 1>();
            __syncwarp();
            const gfxtune_sum *from = sums[piece / chunks] + piece % chunks * chunk_columns / 2;
            GFXTUNE_UNROLL
            for (int i = 0; i < chunk_columns / 4; i++)
                *(Pack<gfxtune_out, 2> *)(buffer +
                                          place(i % 2 * 8 + lane / 4, i / 2 * 8 + lane % 4 * 2)) =
                    sink.results<2>({{from[2 * i], from[2 * i + 1]}}, extras[piece % 2][i]);
            send(buffer, work.batch, work.row + warp_row(warp, piece / chunks),
                 work.column + piece % chunks * chunk_columns);
        }
    }
};

GFXTUNE_INLINE void run_workgroup(const Launch &launch, char *shared) {
    gfxtune_sizes sizes = launch.sizes();
    Schedule schedule(sizes);
    Ring ring(launch, shared);
    unsigned warp = warp_number(), first = blockIdx.x / peers, step = gridDim.x / peers;
    if (warp >= consumer_warps) {
        if constexpr (groups > 1)
            ptx::lower_registers<GATHER ? 104 : 40>();
        if (produces(warp)) {
            ptx::take_turn();
            for (unsigned index = first; index < schedule.total; index += step)
                ring.produce(launch, schedule.at(index, ring));
            ring.end_producing();
        }
    } else {
        if constexpr (groups > 1)
            ptx::raise_registers<GATHER ? 200 : 232>();
        Writer writer{launch, sizes, shared + Ring::ring_bytes, warp};
        unsigned ahead = PINGPONG ? warp / 4 : 0, round = 0;
        for (unsigned index = first + ahead * step; index < schedule.total;
             index += (1 + PINGPONG) * step, round++) {
            Work work = schedule.at(index, ring);
            Sums sums;
            if constexpr (PINGPONG) {
                ring.skip_slots(round || ahead ? work.count : 0);
                ring.await_turn(warp, round);
            }
            ring.consume(sums, warp, work.count, [&] { writer.prefetch(work); });
            if (gfxtune_scaling_of(&launch.p).beta != 0)
                writer.write<NONZERO>(sums, work);
            else
                writer.write<ZERO>(sums, work);
        }
        ptx::await_stores<0>();
    }
    // Peers may still be signalling our barriers.
    if constexpr (peers > 1)
        Ring::sync_cluster<peers>();
}

} // namespace gfxtune

#endif
