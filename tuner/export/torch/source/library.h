// The half of the package's library that is C: the bundle, and whether to use it for a problem.
#include "gfxtune_bundle.c"

#include "verdict.h"

#include <math.h>
#include <pthread.h>

enum { MOST_DEVICES = 128 };

static void explain_refusal(int ordinal, char *text, size_t size) {
    gfxtune_context context;
    gfxtune_card card = {"", "absent", 0};
    if (gfxtune_attach(&context, ordinal, &card))
        gfxtune_detach(context);
    size_t at = (size_t)snprintf(text, size,
                                 "this table is for another card: device %d is %s (%s, %d compute "
                                 "units), and it was tuned on",
                                 ordinal, card.name, card.arch, card.count);
    for (int i = 0; i < GFXTUNE_DEVICE_COUNT && at < size; i++)
        at += (size_t)snprintf(text + at, size - at, "%s %s (%s, %d)", i ? " and" : "",
                               gfxtune_devices[i].name, gfxtune_devices[i].arch,
                               gfxtune_devices[i].reported_count);
}

const gfxtune_bundle *gfxtune_torch_open(int ordinal, int any_card, char *refusal, size_t size) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static gfxtune_bundle *bundles[MOST_DEVICES];
    gfxtune_bundle **bundle = &bundles[ordinal % MOST_DEVICES];
    int flags = any_card ? GFXTUNE_NEAREST_CUS : GFXTUNE_SAME_NAME;
    pthread_mutex_lock(&lock);
    gfxtune_status status = *bundle ? GFXTUNE_OK : gfxtune_bundle_open(bundle, ordinal, flags);
    pthread_mutex_unlock(&lock);
    if (status == GFXTUNE_NO_DEVICE)
        explain_refusal(ordinal, refusal, size);
    else if (status)
        snprintf(refusal, size, "%s", gfxtune_status_text(status));
    return status ? NULL : *bundle;
}

// A tuned problem on which a vendor's library was timed too.
typedef struct {
    const gfxtune_table *table;
    int device;
    uint64_t signature, key;
    double our_us, vendor_us;
    int64_t work[GFXTUNE_FEATURES];
} Rival;

extern const Rival rivals[];

static int is_of(const Rival *rival, const gfxtune_table *table, const gfxtune_variant *variant) {
    return rival->table == table && rival->device == variant->device &&
           rival->signature == variant->signature;
}

// One more row can start a row of tiles, so we count on no better than our time on the rival
// above. The library has a tile for every size, and its time lies near the line between the two.
static int wins_between(const Rival *below, const Rival *above, int64_t rows) {
    const double steps_above_the_line = 1.03;
    double share = (double)(rows - below->work[GFXTUNE_ROWS]) /
                   (double)(above->work[GFXTUNE_ROWS] - below->work[GFXTUNE_ROWS]);
    double vendor_us = below->vendor_us + share * (above->vendor_us - below->vendor_us);
    return above->our_us <= fmin(above->vendor_us, steps_above_the_line * vendor_us);
}

// The speedup is a blend of the nearest rivals'. The bundle holds only the kernels that won, so the
// margin grows with each octave from the nearest rival, and fast with each beyond the most rows:
// kernels for a few rows are poor on many.
static int clears_margin(const gfxtune_table *table, const gfxtune_variant *variant,
                         const int64_t *work) {
    const double octave = 64, least_margin = 0.01, per_octave = 0.02, per_octave_beyond = 0.25;
    int16_t place[GFXTUNE_FEATURES], there[GFXTUNE_FEATURES];
    double sum = 0, weights = 0, nearest = INFINITY, beyond = INFINITY;
    gfxtune_place(work, place);
    for (const Rival *rival = rivals; rival->table; rival++) {
        if (!is_of(rival, table, variant))
            continue;
        gfxtune_place(rival->work, there);
        double distance = sqrt(gfxtune_distance(there, place)) / octave;
        double weight = pow(distance + 0.1, -4);
        sum += weight * log(rival->vendor_us / rival->our_us);
        weights += weight;
        nearest = fmin(nearest, distance);
        beyond = fmin(beyond, fmax(place[GFXTUNE_ROWS] - there[GFXTUNE_ROWS], 0) / octave);
    }
    return !weights ||
           sum / weights > least_margin + per_octave * nearest + per_octave_beyond * beyond;
}

static int beats_vendor(const gfxtune_table *table, gfxtune_scope *s) {
    int64_t work[GFXTUNE_FEATURES];
    uint64_t key = gfxtune_hash(s->key, s->key_length);
    const gfxtune_variant *variant = gfxtune_find_variant(table, s, work);
    const Rival *below = NULL, *above = NULL; // the nearest that differ only in their rows
    if (!variant)
        return 0;
    for (const Rival *rival = rivals; rival->table; rival++) {
        if (!is_of(rival, table, variant))
            continue;
        if (rival->key == key)
            return rival->our_us <= rival->vendor_us;
        if (gfxtune_covers(rival->work, work))
            above = !above || gfxtune_covers(above->work, rival->work) ? rival : above;
        else if (gfxtune_covers(work, rival->work))
            below = !below || gfxtune_covers(rival->work, below->work) ? rival : below;
    }
    return below && above ? wins_between(below, above, work[GFXTUNE_ROWS])
                          : clears_margin(table, variant, work);
}

static Verdict judge(const gfxtune_table *table, gfxtune_scope *s) {
    gfxtune_solution solution = gfxtune_solve(table, s, INT64_MAX);
    int runs = solution.instance >= 0;
    return (Verdict){runs, runs && beats_vendor(table, s), (size_t)solution.workspace_bytes};
}

#define DEFINE_JUDGE(op)                                                                           \
    Verdict gfxtune_torch_judge_##op(const gfxtune_bundle *bundle, const gfxtune_##op *problem) {  \
        gfxtune_scope s;                                                                           \
        gfxtune_##op##_read(&s, bundle->device, problem);                                          \
        return judge(&gfxtune_##op##_table, &s);                                                   \
    }

#include "facts.h"

// So that Python needs no copy of the struct. Gives its size, and fills it in if there is room.
size_t gfxtune_torch_make_experts(gfxtune_experts *layer, const gfxtune_grouped_gemm *up,
                                  const gfxtune_grouped_gemm *down, int input_dtype,
                                  int weight_dtype, int has_long_ids, int64_t first_group) {
    if (layer)
        *layer =
            (gfxtune_experts){*up, *down, input_dtype, weight_dtype, has_long_ids, first_group};
    return sizeof *layer;
}

#if defined(GFXTUNE_BUNDLE_CUDA) || defined(GFXTUNE_BUNDLE_HIP)
const int gfxtune_torch_is_for_gpus = 1;
#else
const int gfxtune_torch_is_for_gpus = 0;
#endif
