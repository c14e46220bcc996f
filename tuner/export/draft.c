#include "export/draft.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

// Each anchor shares one vote among the kernels, by this power of their speeds. So the hundreds
// that nearly tie on a large problem do not crowd out the few that suit a small one.
enum { VOTING_POWER = 20 };
// Less merit than this wins no place.
static const double least_merit = 1e-3;

typedef struct {
    const Jury *jury;
    const size_t *columns;
    size_t count;
    double *merits; // of each; 0 once it is taken
    size_t *picks, pick_count;
} Draft;

static double say_of(const Jury *jury, size_t anchor) {
    return jury->say ? jury->say[anchor] : 1;
}

static size_t most_deserving(const Draft *draft) {
    size_t best = 0;
    for (size_t i = 1; i < draft->count; i++)
        best = draft->merits[i] > draft->merits[best] ? i : best;
    return best;
}

static void take_by_merit(Draft *draft, size_t most, double least) {
    while (draft->pick_count < most && draft->count &&
           draft->merits[most_deserving(draft)] > least) {
        size_t best = draft->picks[draft->pick_count++] = most_deserving(draft);
        draft->merits[best] = 0;
    }
}

// Each pick adds the most speed to those before it, on the anchors that have a full say.
static void take_winners(Draft *draft, size_t most) {
    const Jury *jury = draft->jury;
    double *reached = allocate(jury->count, sizeof *reached);
    for (size_t i = 0; i < draft->count; i++)
        draft->merits[i] = INFINITY;
    while (draft->pick_count < most && draft->count) {
        // A merit only falls, so one that is still the highest when it is renewed is the best.
        size_t best = most_deserving(draft);
        draft->merits[best] = 0;
        for (size_t i = 0; i < jury->count; i++)
            if (say_of(jury, i) == 1)
                draft->merits[best] +=
                    fmax(0, anchor_share(jury->anchors[i], draft->columns[best]) - reached[i]);
        if (best != most_deserving(draft))
            continue;
        if (draft->merits[best] == 0)
            break;
        draft->picks[draft->pick_count++] = best;
        for (size_t i = 0; i < jury->count; i++)
            reached[i] = fmax(reached[i], anchor_share(jury->anchors[i], draft->columns[best]));
    }
    free(reached);
}

static void count_votes(Draft *draft) {
    const Jury *jury = draft->jury;
    double *votes = allocate(draft->count, sizeof *votes);
    for (size_t i = 0; i < draft->count; i++)
        draft->merits[i] = 0;
    for (size_t anchor = 0; anchor < jury->count; anchor++) {
        double total = 0;
        for (size_t i = 0; say_of(jury, anchor) > least_merit && i < draft->count; i++)
            total += votes[i] = __builtin_powi(
                anchor_share(jury->anchors[anchor], draft->columns[i]), VOTING_POWER);
        for (size_t i = 0; total > 0 && i < draft->count; i++)
            draft->merits[i] += say_of(jury, anchor) * votes[i] / total;
    }
    for (size_t i = 0; i < draft->pick_count; i++)
        draft->merits[draft->picks[i]] = 0;
    free(votes);
}

size_t draft_contenders(const Jury *jury, const size_t *columns, size_t count, size_t *picks,
                        size_t most) {
    Draft draft = {jury, columns, count, allocate(count, sizeof *draft.merits)};
    draft.picks = picks;
    take_winners(&draft, most);
    count_votes(&draft);
    take_by_merit(&draft, most, least_merit);
    free(draft.merits);
    return draft.pick_count;
}

static double usual_share(const Jury *jury, size_t column) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < jury->count; i++) {
        double share = anchor_share(jury->anchors[i], column);
        sum += share;
        count += share > 0;
    }
    return sum / fmax(count, 1);
}

size_t draft_candidates(const Jury *jury, size_t count, bool only_winners, size_t *columns) {
    size_t *all = allocate(count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = columns[i] = i;
    Draft draft = {jury, all, count, allocate(count, sizeof *draft.merits), columns};
    if (only_winners)
        take_winners(&draft, count);
    size_t kept = only_winners ? draft.pick_count : count;
    for (size_t i = 0; i < count; i++)
        draft.merits[i] = 0;
    for (size_t i = 0; i < kept; i++)
        draft.merits[columns[i]] = 1 + usual_share(jury, columns[i]);
    draft.pick_count = 0;
    take_by_merit(&draft, kept, 0);
    free(draft.merits);
    free(all);
    return kept;
}
