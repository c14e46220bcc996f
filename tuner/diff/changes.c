// A move in a winner's time counts only when it is beyond the noise, which is the largest of the
// user's threshold, the errors of the two finals, and the scatter among the problems whose code did
// not change. A move that the control kernel shares is the card's, not the kernel's.
#include "diff/changes.h"

#include "base/memory.h"
#include "search/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_FOR_A_CARD = 3, LEAST_FOR_SCATTER = 8 };
// A night compares hundreds of problems, so a move must be this many standard errors.
static const double errors_in_noise = 3.5;
static const double must_be_visible = 0.10;
// Beyond this, a scatter between the sides is more likely real changes than noise.
static const double most_scatter = 0.25;

const char *change_name(ChangeKind kind) {
    static const char *const names[CHANGE_KIND_COUNT] = {
        "card_slower",     "vanished",        "slower",       "provider_slower",
        "provider_steady", "provider_faster", "inconclusive", "card_faster",
        "faster",          "added",           "unchanged"};
    return names[kind];
}

typedef struct {
    double *items;
    size_t count;
} Values;

// NaN with fewer than `least` values.
static double quantile_of(Values *values, double share, size_t least) {
    if (values->count == 0 || values->count < least)
        return NAN;
    return sorted_quantile(values->items, values->count, share);
}

static void add_value(Values *values, double value) {
    if (!isnan(value))
        *APPEND(values->items, values->count) = value;
}

static bool is_same_final(const Change *change) {
    return change->old->finished_at == change->new->finished_at && change->ratio == 1;
}

// NULL when both sides were timed in the same way.
static const char *difference_in_method(const Standing *old, const Standing *new) {
    if (!equal(old->cache, new->cache))
        return "one side was timed hot and the other cold";
    return equal(old->load, new->load) ? NULL
                                       : "one side had a sustained load and the other bursts";
}

static bool is_comparable(const Change *change) {
    return change->old && change->new && !isnan(change->ratio) && !is_same_final(change);
}

// A fingerprint covers a whole family or library, so the winner may be another of its instances.
static bool is_same_code(const Change *change) {
    return equal(change->old->fingerprint, change->new->fingerprint);
}

// How one card's problems moved together.
typedef struct {
    Values all, same_code, control;
} Ratios;

// Where the code is the same, the problems' disagreement shows the noise between the two sides,
// which no one final can see.
static double scatter_of(Values *ratios) {
    static const double deviations_in_median_deviation = 1.483;
    double middle = quantile_of(ratios, 0.5, LEAST_FOR_SCATTER);
    Values deviations = {0};
    for (size_t i = 0; i < ratios->count; i++)
        add_value(&deviations, fabs(ratios->items[i] / middle - 1));
    double deviation = deviations_in_median_deviation * quantile_of(&deviations, 0.5, 1);
    free(deviations.items);
    return isnan(deviation) ? 0 : fmin(most_scatter, errors_in_noise * deviation);
}

// `sign` is 1 for slower and -1 for faster.
static bool is_beyond(double ratio, double noise, int sign) {
    return sign * log(ratio) > log1p(noise);
}

// Three quarters of the unchanged kernels moved, or of the controls and the typical winner too.
static bool card_moved(Ratios *ratios, double noise, int sign) {
    double quartile = 0.5 - 0.25 * sign;
    return is_beyond(quantile_of(&ratios->same_code, quartile, LEAST_FOR_A_CARD), noise, sign) ||
           (is_beyond(quantile_of(&ratios->control, quartile, LEAST_FOR_A_CARD), noise, sign) &&
            is_beyond(quantile_of(&ratios->all, 0.5, LEAST_FOR_A_CARD), noise, sign));
}

static double error_of(const Standing *standing) {
    static const double of_a_lone_sample = 0.02;
    return isnan(standing->spread) ? of_a_lone_sample
                                   : median_error(standing->spread, standing->samples);
}

// The control must have moved beyond its own noise, and by a like amount: it follows the core's
// clock fully, and a kernel that waits for memory only in part.
static bool control_explains(const Change *change, int sign) {
    static const double most_leverage = 5;
    const Standing *old = change->old, *new = change->new;
    double error = hypot(median_error(old->control_spread, old->samples),
                         median_error(new->control_spread, new->samples));
    return is_beyond(change->control_ratio, errors_in_noise * error, sign) &&
           !is_beyond(change->ratio / change->control_ratio, change->noise, sign) &&
           log(change->control_ratio) / log(change->ratio) < most_leverage;
}

// `card_sign` says which way the whole card moved, if it did.
static void judge_problem(Change *change, double least_noise, int card_sign) {
    change->kind = is_same_final(change) ? CHANGE_UNCHANGED : CHANGE_INCONCLUSIVE;
    if (is_same_final(change))
        return;
    if (!is_comparable(change)) {
        change->detail = difference_in_method(change->old, change->new);
        return;
    }
    double error = hypot(error_of(change->old), error_of(change->new));
    double noise = change->noise = fmax(least_noise, errors_in_noise * error);
    int sign = change->ratio > 1 ? 1 : -1;
    if (!is_beyond(change->ratio, noise, sign)) {
        double most_move = fabs(log(change->ratio)) + log1p(errors_in_noise * error);
        if (noise < must_be_visible && most_move < log1p(must_be_visible))
            change->kind = CHANGE_UNCHANGED;
        else
            change->detail = "the noise would hide a change of 10%";
        return;
    }
    bool explained = control_explains(change, sign);
    if (explained)
        change->detail = "the control kernel moved with it";
    if (!explained || card_sign == sign)
        change->kind = sign > 0 ? CHANGE_SLOWER : CHANGE_FASTER;
}

static Ratios gather_ratios(const Change *first, const Change *end) {
    Ratios ratios = {0};
    for (const Change *change = first; change < end; change++) {
        if (!is_comparable(change))
            continue;
        add_value(&ratios.all, change->ratio);
        add_value(&ratios.control, change->control_ratio);
        if (is_same_code(change))
            add_value(&ratios.same_code, change->ratio);
    }
    return ratios;
}

static double typical_error(const Change *first, const Change *end) {
    Values errors = {0};
    for (const Change *change = first; change < end; change++)
        if (is_comparable(change))
            add_value(&errors, hypot(error_of(change->old), error_of(change->new)));
    double error = quantile_of(&errors, 0.5, 1) / sqrt((double)errors.count);
    free(errors.items);
    return error;
}

static Change pair_of(const Standing *old, const Standing *new) {
    bool comparable = old && new && !difference_in_method(old, new);
    return (Change){.kind = new ? CHANGE_ADDED : CHANGE_VANISHED,
                    .place = new ? &new->place : &old->place,
                    .old = old,
                    .new = new,
                    .ratio = comparable ? new->time_us / old->time_us : NAN,
                    .control_ratio = comparable ? new->control_us / old->control_us : NAN,
                    .noise = NAN};
}

// The first of the place's leaders, or where it would be.
static const Standing *find_leaders(const Snapshot *snapshot, const Place *place) {
    size_t low = 0, high = snapshot->leader_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_places(&snapshot->leaders[middle].place, place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return snapshot->leaders + low;
}

static bool leads_at(const Snapshot *snapshot, const Standing *leader, const Place *place) {
    return leader < snapshot->leaders + snapshot->leader_count &&
           compare_places(&leader->place, place) == 0;
}

static ChangeKind for_a_provider(ChangeKind kind) {
    if (kind == CHANGE_SLOWER)
        return CHANGE_PROVIDER_SLOWER;
    return kind == CHANGE_FASTER ? CHANGE_PROVIDER_FASTER : CHANGE_PROVIDER_STEADY;
}

// A provider that takes the lead hides how much the last one lost. So each is compared with itself,
// and all are listed unless nothing moved: two providers that are level change places by chance.
static void judge_providers(Changes *changes, Change winners, const Snapshot *old,
                            const Snapshot *new, double least_noise, int card_sign) {
    const Place *place = winners.place;
    if (!is_comparable(&winners) || equal(winners.old->provider, winners.new->provider))
        return;
    size_t before = changes->count;
    bool moved = winners.kind == CHANGE_SLOWER || winners.kind == CHANGE_FASTER;
    for (const Standing *a = find_leaders(old, place); leads_at(old, a, place); a++) {
        for (const Standing *b = find_leaders(new, place); leads_at(new, b, place); b++) {
            if (!equal(a->provider, b->provider))
                continue;
            Change change = pair_of(a, b);
            judge_problem(&change, least_noise, card_sign);
            change.kind = for_a_provider(change.kind);
            moved |= change.kind != CHANGE_PROVIDER_STEADY;
            *APPEND(changes->items, changes->count) = change;
        }
    }
    if (!moved)
        changes->count = before;
}

// Judges the changes from `first` to `end`, which are one card's, and appends the card's own.
static void judge_card(Changes *changes, size_t first, size_t end, const Snapshot *old,
                       const Snapshot *new, double least_noise) {
    Ratios ratios = gather_ratios(&changes->items[first], &changes->items[end]);
    double noise = fmax(
        least_noise, errors_in_noise * typical_error(&changes->items[first], &changes->items[end]));
    int sign = card_moved(&ratios, noise, 1) - card_moved(&ratios, noise, -1);
    double problem_noise = fmax(least_noise, scatter_of(&ratios.same_code));
    for (size_t i = first; i < end; i++) {
        if (!changes->items[i].old || !changes->items[i].new)
            continue;
        judge_problem(&changes->items[i], problem_noise, sign);
        judge_providers(changes, changes->items[i], old, new, problem_noise, sign);
    }
    Change card = {.kind = sign > 0 ? CHANGE_CARD_SLOWER : CHANGE_CARD_FASTER,
                   .place = changes->items[first].place,
                   .ratio = quantile_of(&ratios.all, 0.5, 1),
                   .control_ratio = quantile_of(&ratios.control, 0.5, 1),
                   .noise = noise,
                   .detail = "the whole card moved, not its kernels"};
    if (sign)
        *APPEND(changes->items, changes->count) = card;
    free(ratios.all.items);
    free(ratios.same_code.items);
    free(ratios.control.items);
}

static Changes pair_up(const Snapshot *old, const Snapshot *new) {
    Changes changes = {0};
    for (size_t i = 0, j = 0; i < old->standing_count || j < new->standing_count;) {
        int order = i == old->standing_count ? 1 : -1;
        if (i < old->standing_count && j < new->standing_count)
            order = compare_places(&old->standings[i].place, &new->standings[j].place);
        *APPEND(changes.items, changes.count) =
            pair_of(order <= 0 ? &old->standings[i] : NULL, order >= 0 ? &new->standings[j] : NULL);
        i += order <= 0;
        j += order >= 0;
    }
    return changes;
}

static int compare_changes(const void *left, const void *right) {
    const Change *a = left, *b = right;
    int order =
        a->kind != b->kind ? (int)a->kind - (int)b->kind : compare_places(a->place, b->place);
    return order || !a->new || !b->new ? order : strcmp(a->new->provider, b->new->provider);
}

Changes find_changes(const Snapshot *old, const Snapshot *new, double least_noise) {
    Changes changes = pair_up(old, new);
    size_t problems = changes.count;
    for (size_t first = 0, end = 0; first < problems; first = end) {
        while (end < problems &&
               compare_devices(changes.items[first].place, changes.items[end].place) == 0)
            end++;
        judge_card(&changes, first, end, old, new, least_noise);
    }
    if (changes.count)
        qsort(changes.items, changes.count, sizeof(Change), compare_changes);
    return changes;
}
