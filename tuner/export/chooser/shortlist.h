// Picks the kernels that a chooser may offer, by how they did on its anchors.
#ifndef GFXTUNE_EXPORT_CHOOSER_SHORTLIST_H
#define GFXTUNE_EXPORT_CHOOSER_SHORTLIST_H

#include "export/chooser/variant.h"

typedef struct {
    const Anchor **anchors;
    const double *weights; // of each, up to 1; NULL if all have the same
    size_t count;
} AnchorSet;

// Of the winner's speed; 0 where there is no time.
static inline double anchor_share(const Anchor *anchor, size_t column) {
    return anchor->best_us / anchor->costs_us[column];
}

// Orders the first `count` columns by their usual share. With `only_winners` it drops those that
// add no speed to the others. Gives how many are left.
size_t shortlist_candidates(const AnchorSet *set, size_t count, bool only_winners, size_t *columns);

// Gives up to `most` places in `columns`: enough to have each anchor's winner, and then the others
// that most often come near one.
size_t shortlist_contenders(const AnchorSet *set, const size_t *columns, size_t count,
                            size_t *picks, size_t most);

#endif
