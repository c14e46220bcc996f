#include "export/chooser/shortlist.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

// Each anchor shares one vote among the kernels, by this power of their speeds. So the hundreds
// that nearly tie on a large problem do not crowd out the few that suit a small one.
enum { VOTING_POWER = 20 };
// Less merit than this wins no place.
static const double least_merit = 1e-3;

typedef struct {
    const AnchorSet *set;
    const size_t *columns;
    size_t count;
    double *merits; // of each; 0 once it is taken
    size_t *picks, pick_count;
} Shortlist;

static double weight_of(const AnchorSet *set, size_t anchor) {
    return set->weights ? set->weights[anchor] : 1;
}

static size_t most_deserving(const Shortlist *shortlist) {
    size_t best = 0;
    for (size_t i = 1; i < shortlist->count; i++)
        best = shortlist->merits[i] > shortlist->merits[best] ? i : best;
    return best;
}

static void take_by_merit(Shortlist *shortlist, size_t most, double least) {
    while (shortlist->pick_count < most && shortlist->count &&
           shortlist->merits[most_deserving(shortlist)] > least) {
        size_t best = shortlist->picks[shortlist->pick_count++] = most_deserving(shortlist);
        shortlist->merits[best] = 0;
    }
}

// Each pick adds the most speed to those before it, on the anchors that have their full weight.
static void take_winners(Shortlist *shortlist, size_t most) {
    const AnchorSet *set = shortlist->set;
    double *reached = allocate(set->count, sizeof *reached);
    for (size_t i = 0; i < shortlist->count; i++)
        shortlist->merits[i] = INFINITY;
    while (shortlist->pick_count < most && shortlist->count) {
        // A merit only falls, so one that is still the highest when it is renewed is the best.
        size_t best = most_deserving(shortlist);
        shortlist->merits[best] = 0;
        for (size_t i = 0; i < set->count; i++)
            if (weight_of(set, i) == 1)
                shortlist->merits[best] +=
                    fmax(0, anchor_share(set->anchors[i], shortlist->columns[best]) - reached[i]);
        if (best != most_deserving(shortlist))
            continue;
        if (shortlist->merits[best] == 0)
            break;
        shortlist->picks[shortlist->pick_count++] = best;
        for (size_t i = 0; i < set->count; i++)
            reached[i] = fmax(reached[i], anchor_share(set->anchors[i], shortlist->columns[best]));
    }
    free(reached);
}

static void count_votes(Shortlist *shortlist) {
    const AnchorSet *set = shortlist->set;
    double *votes = allocate(shortlist->count, sizeof *votes);
    for (size_t i = 0; i < shortlist->count; i++)
        shortlist->merits[i] = 0;
    for (size_t anchor = 0; anchor < set->count; anchor++) {
        double total = 0;
        for (size_t i = 0; weight_of(set, anchor) > least_merit && i < shortlist->count; i++)
            total += votes[i] = __builtin_powi(
                anchor_share(set->anchors[anchor], shortlist->columns[i]), VOTING_POWER);
        for (size_t i = 0; total > 0 && i < shortlist->count; i++)
            shortlist->merits[i] += weight_of(set, anchor) * votes[i] / total;
    }
    for (size_t i = 0; i < shortlist->pick_count; i++)
        shortlist->merits[shortlist->picks[i]] = 0;
    free(votes);
}

size_t shortlist_contenders(const AnchorSet *set, const size_t *columns, size_t count,
                            size_t *picks, size_t most) {
    Shortlist shortlist = {set, columns, count, allocate(count, sizeof *shortlist.merits)};
    shortlist.picks = picks;
    take_winners(&shortlist, most);
    count_votes(&shortlist);
    take_by_merit(&shortlist, most, least_merit);
    free(shortlist.merits);
    return shortlist.pick_count;
}

static double usual_share(const AnchorSet *set, size_t column) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < set->count; i++) {
        double share = anchor_share(set->anchors[i], column);
        sum += share;
        count += share > 0;
    }
    return sum / fmax(count, 1);
}

size_t shortlist_candidates(const AnchorSet *set, size_t count, bool only_winners,
                            size_t *columns) {
    size_t *all = allocate(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = columns[i] = i;
    Shortlist shortlist = {set, all, count, allocate(count, sizeof *shortlist.merits), columns};
    if (only_winners)
        take_winners(&shortlist, count);
    size_t kept = only_winners ? shortlist.pick_count : count;
    for (size_t i = 0; i < count; i++)
        shortlist.merits[i] = 0;
    for (size_t i = 0; i < kept; i++)
        shortlist.merits[columns[i]] = 1 + usual_share(set, columns[i]);
    shortlist.pick_count = 0;
    take_by_merit(&shortlist, kept, 0);
    free(shortlist.merits);
    free(all);
    return kept;
}
