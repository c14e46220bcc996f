// Shares out a grouped GEMM among the threads, in blocks of one group's rows.
#ifndef GFXTUNE_CPU_GROUP_BLOCKS_H
#define GFXTUNE_CPU_GROUP_BLOCKS_H

#include <gfxtune/product/group_tiles.h>

static void multiply_all(const gfxtune_args *p) {
    int64_t across = gfxtune_ceil_div(p->n, NC), count = gfxtune_slot_count(p, MC) * across;
#pragma omp parallel for schedule(dynamic)
    for (int64_t number = 0; number < count; number++) {
        gfxtune_group_tile tile = gfxtune_tile_in_slot(p, MC, number / across);
        int64_t column = number % across * NC;
        if (tile.row < tile.end)
            multiply_block(*p, (Block){tile.group, tile.row, column,
                                       gfxtune_min(MC, tile.end - tile.row),
                                       gfxtune_min(NC, p->n - column)});
    }
}

#endif
