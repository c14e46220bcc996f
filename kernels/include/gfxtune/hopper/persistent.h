// Workgroups that stay for tile after tile, so that loading the next and storing the last overlap
// with arithmetic.
#ifndef GFXTUNE_HOPPER_PERSISTENT_H
#define GFXTUNE_HOPPER_PERSISTENT_H

#include <gfxtune/gpu/tile_order.h>
#include <gfxtune/hopper/writer.h>

namespace gfxtune {

constexpr int threads = 128 * (groups + 1);
// Those who gather need their registers, unless the sums need them more.
constexpr bool moves_registers = groups > 1 && (!GATHER || slabs * BN > 128);
constexpr int prefetch_lead = 16; // slots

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

GFXTUNE_INLINE void consume_tiles(const Launch &launch, const Schedule &schedule, Ring &ring,
                                  unsigned warp) {
    Writer writer{launch, launch.sizes(), ring.shared + Ring::ring_bytes, warp};
    unsigned ahead = PINGPONG ? warp / 4 : 0, step = gridDim.x / peers, round = 0;
    int count = schedule.count;
    for (unsigned index = blockIdx.x / peers + ahead * step; index < schedule.total;
         index += (1 + PINGPONG) * step, round++) {
        // Placing a tile takes divisions, which must not keep the matrix cores waiting.
        bool is_idle = !defers || round == 0;
        Work work = is_idle ? schedule.at(index, ring) : Work{};
        if constexpr (PINGPONG) {
            ring.skip_slots(round || ahead ? count : 0);
            ring.await_turn(warp, round);
        }
        Sums sums;
        ring.begin_tile(sums);
        writer.put_held([&] {
            if (ring.consumed < count)
                ring.consume(sums, warp);
        });
        if (!is_idle)
            work = schedule.at(ptx::not_before_now(index), ring);
        ring.consume_until(sums, warp, count - prefetch_lead);
        prefetch_operands(launch, writer.sizes, work, warp);
        ring.consume_until(sums, warp, count);
        ring.end_tile(sums, warp);
        writer.write(sums, work);
    }
    writer.put_held([] {});
    ptx::await_stores<0>();
}

GFXTUNE_INLINE void run_workgroup(const Launch &launch, char *shared) {
    Schedule schedule(launch.sizes());
    Ring ring(launch, shared);
    unsigned warp = warp_number();
    if (warp >= consumer_warps) {
        if constexpr (moves_registers)
            ptx::lower_registers<GATHER ? 104 : 40>();
        if (produces(warp)) {
            for (unsigned index = blockIdx.x / peers; index < schedule.total;
                 index += gridDim.x / peers)
                ring.produce(launch, schedule.at(index, ring));
            ring.end_producing();
            ring.await_last_releases();
        }
    } else {
        if constexpr (moves_registers)
            ptx::raise_registers<GATHER ? 200 : 232>();
        consume_tiles(launch, schedule, ring, warp);
    }
}

} // namespace gfxtune

#endif
