// Finds the groups' tiles of rows with no table of them. Group g's tiles take the slots from
// start / height + g on, which leaves room for all of them, and at most one empty slot a group.
#ifndef GFXTUNE_PRODUCT_GROUP_TILES_H
#define GFXTUNE_PRODUCT_GROUP_TILES_H

#include <gfxtune/product.h>

typedef struct {
    int32_t group, row, end; // `end` is the group's; the slot is empty unless row < end
} gfxtune_group_tile;

GFXTUNE_INLINE int64_t gfxtune_first_slot(const gfxtune_args *p, int32_t height, int64_t group) {
    return gfxtune_group_start(p, group) / height + group;
}

GFXTUNE_INLINE int64_t gfxtune_slot_count(const gfxtune_args *p, int32_t height) {
    return gfxtune_first_slot(p, height, p->groups);
}

GFXTUNE_INLINE gfxtune_group_tile gfxtune_tile_in_slot(const gfxtune_args *p, int32_t height,
                                                       int64_t slot) {
    int32_t group = 0;
    for (int32_t past = (int32_t)p->groups; past - group > 1;) {
        int32_t middle = (group + past) / 2;
        bool is_past = gfxtune_first_slot(p, height, middle) > slot;
        past = is_past ? middle : past;
        group = is_past ? group : middle;
    }
    int32_t before = (int32_t)(slot - gfxtune_first_slot(p, height, group));
    gfxtune_group_tile tile = {group, gfxtune_group_start(p, group) + before * height,
                               p->ends[group]};
    return tile;
}

#endif
