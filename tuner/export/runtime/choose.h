// Chooses an instance for a problem that was never tuned. Each instance has a model of its time,
// which the tuned problems nearest to this one correct. The tuner runs this same code.
#ifndef GFXTUNE_RUNTIME_CHOOSE_H
#define GFXTUNE_RUNTIME_CHOOSE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// A problem's work, as a batch of matrix products.
enum {
    GFXTUNE_ROWS,
    GFXTUNE_COLUMNS,
    GFXTUNE_DEPTH,
    GFXTUNE_PRODUCTS,
    GFXTUNE_LOAD_BYTES,
    GFXTUNE_FEATURES
};

enum {
    GFXTUNE_TERMS = 8,
    GFXTUNE_NEIGHBOURS = 6,
    GFXTUNE_CONTENDERS = 64,
    GFXTUNE_SHORTLIST = 12,
    GFXTUNE_NEAR_LOSS = 20,
    GFXTUNE_OCTAVE = 1024 // logarithms are integers, so that no compiler can change a choice
};

// A grade is one instance on one tuned problem: its loss to the fastest, in 64ths of an octave,
// plus GFXTUNE_LOSSES times the error of its model, in 128ths of an octave and offset to be
// positive.
enum { GFXTUNE_LOSSES = 64, GFXTUNE_UNTIMED = GFXTUNE_LOSSES - 1, GFXTUNE_NO_ERROR = 512 };

typedef struct {
    int occupancy; // tiles that a compute unit works on at once
    float costs[GFXTUNE_TERMS];
} gfxtune_model;

// The first candidates are contenders, which have grades. The rest are spares, best first.
typedef struct {
    int anchors, contenders, candidates;
    const int16_t *places;  // of each anchor, a tuned problem; sorted
    const uint16_t *grades; // of each anchor and contender
    const gfxtune_model *models;
} gfxtune_chooser;

typedef struct {
    int candidate; // -1 for none
    int64_t tiles, workspace_bytes;
    double time_us;
} gfxtune_choice;

// Whether the choice's candidate takes the problem. If so it sets the tiles and the workspace. Only
// a thorough probe checks that devices allow its launches, which is slow and seldom fails.
typedef int (*gfxtune_probe)(void *context, gfxtune_choice *choice, int thorough);

static inline int64_t gfxtune_bits_of(double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double gfxtune_real_of(int64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// A cubic through the mantissa, good to a thousandth of an octave.
static inline int64_t gfxtune_log(double value) {
    int64_t bits = gfxtune_bits_of(value), part = bits >> 36 & 0xffff;
    int64_t bend = (part * (65536 - part) >> 16) * (27715 - (10433 * part >> 16)) >> 16;
    return ((bits >> 52) - 1023) * GFXTUNE_OCTAVE + (part + bend + 32) / 64;
}

static inline double gfxtune_exp(int64_t logarithm) {
    int64_t biased = logarithm + INT64_C(1023) * GFXTUNE_OCTAVE;
    int64_t part = biased % GFXTUNE_OCTAVE * 64;
    int64_t bend = (part * (65536 - part) >> 16) * (19956 + (5125 * part >> 16)) >> 16;
    return biased > 0 ? gfxtune_real_of(biased / GFXTUNE_OCTAVE << 52 | (part - bend) << 36) : 0;
}

// No tile is much thinner than 16, so a few rows are all alike.
static inline void gfxtune_place(const int64_t *work, int16_t *place) {
    static const int offsets[GFXTUNE_FEATURES] = {8, 8, 8, 0, 0};
    static const int divisors[GFXTUNE_FEATURES] = {16, 20, 28, 16, 8};
    for (int i = 0; i < GFXTUNE_FEATURES; i++)
        place[i] = (int16_t)(gfxtune_log((double)work[i] + offsets[i]) / divisors[i]);
}

// Spelt out, since compilers leave the loop rolled and this is much of a lookup.
static inline int32_t gfxtune_distance(const int16_t *a, const int16_t *b) {
    int32_t d[GFXTUNE_FEATURES] = {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3], a[4] - b[4]};
    return d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + d[3] * d[3] + d[4] * d[4];
}

// The amounts of which a time is a weighted sum.
static inline void gfxtune_terms(const int64_t *work, int64_t tiles, int64_t cu_count,
                                 int occupancy, double *terms) {
    double rows = (double)work[GFXTUNE_ROWS], columns = (double)work[GFXTUNE_COLUMNS];
    double depth = (double)work[GFXTUNE_DEPTH], products = (double)work[GFXTUNE_PRODUCTS];
    int64_t turns = (tiles - 1) / cu_count + 1, waves = (turns - 1) / occupancy + 1;
    terms[0] = 1;
    terms[1] = (double)turns;
    terms[2] = (double)turns * depth;
    terms[3] = (double)waves * depth;
    terms[4] = (double)tiles * depth;
    terms[5] = products * (rows + columns) * depth;
    terms[6] = products * rows * columns;
    terms[7] = products * rows * columns * depth;
}

static inline double gfxtune_estimate(const gfxtune_model *model, const int64_t *work,
                                      int64_t tiles, int64_t cu_count) {
    double terms[GFXTUNE_TERMS], time_us = 0;
    gfxtune_terms(work, tiles, cu_count, model->occupancy, terms);
    for (int i = 0; i < GFXTUNE_TERMS; i++)
        time_us += (double)model->costs[i] * terms[i];
    return time_us;
}

typedef struct {
    int count;
    int32_t distances[GFXTUNE_NEIGHBOURS]; // ascending
    const uint16_t *grades[GFXTUNE_NEIGHBOURS];
    int64_t weights[GFXTUNE_NEIGHBOURS];
} gfxtune_neighbours;

// False once this anchor, and so each beyond it, is too far along the first feature alone.
static inline int gfxtune_visit(const gfxtune_chooser *chooser, int anchor, const int16_t *place,
                                gfxtune_neighbours *found) {
    if (anchor < 0 || anchor >= chooser->anchors)
        return 0;
    const int16_t *there = chooser->places + (ptrdiff_t)anchor * GFXTUNE_FEATURES;
    int32_t distance = gfxtune_distance(there, place);
    int at = GFXTUNE_NEIGHBOURS - 1;
    if (distance >= found->distances[at])
        return (there[0] - place[0]) * (there[0] - place[0]) < found->distances[at];
    for (; at > 0 && found->distances[at - 1] > distance; at--) {
        found->distances[at] = found->distances[at - 1];
        found->grades[at] = found->grades[at - 1];
    }
    found->distances[at] = distance;
    found->grades[at] = chooser->grades + (ptrdiff_t)anchor * chooser->contenders;
    found->count += found->count < GFXTUNE_NEIGHBOURS;
    return 1;
}

static inline void gfxtune_find_neighbours(const gfxtune_chooser *chooser, const int64_t *work,
                                           gfxtune_neighbours *found) {
    int16_t place[GFXTUNE_FEATURES];
    gfxtune_place(work, place);
    memset(found, 0, sizeof *found);
    for (int i = 0; i < GFXTUNE_NEIGHBOURS; i++)
        found->distances[i] = INT32_MAX;
    int low = 0;
    for (int high = chooser->anchors; low < high;) {
        int middle = (low + high) / 2;
        if (chooser->places[(ptrdiff_t)middle * GFXTUNE_FEATURES] < place[0])
            low = middle + 1;
        else
            high = middle;
    }
    for (int step = 0, open = 1; open; step++)
        open = gfxtune_visit(chooser, low + step, place, found) +
               gfxtune_visit(chooser, low - 1 - step, place, found);
    for (int i = 0; i < found->count; i++)
        found->weights[i] = (INT64_C(1) << 32) / (found->distances[i] + 16);
}

// Sorts the contenders by their least loss on any neighbour, by counting. Gives how many of them
// have been near a winner.
static inline int gfxtune_rank(const gfxtune_neighbours *found, int contenders, uint8_t *order) {
    uint16_t losses[GFXTUNE_CONTENDERS], grades[GFXTUNE_CONTENDERS] = {0};
    uint8_t starts[GFXTUNE_LOSSES + 1] = {0};
    for (int c = 0; c < GFXTUNE_CONTENDERS; c++)
        losses[c] = GFXTUNE_UNTIMED;
    for (int i = 0; i < found->count; i++) {
        // A fixed length lets compilers use vectors.
        memcpy(grades, found->grades[i], (size_t)contenders * sizeof grades[0]);
        for (int c = 0; c < GFXTUNE_CONTENDERS; c++) {
            uint16_t loss = grades[c] % GFXTUNE_LOSSES;
            losses[c] = loss < losses[c] ? loss : losses[c];
        }
    }
    for (int c = 0; c < contenders; c++)
        starts[losses[c] + 1]++;
    for (int loss = 1, sum = 0; loss < GFXTUNE_LOSSES; loss++)
        starts[loss] = (uint8_t)(sum += starts[loss]);
    for (int c = 0; c < contenders; c++)
        order[starts[losses[c]]++] = (uint8_t)c;
    return starts[GFXTUNE_NEAR_LOSS];
}

// What to add to the logarithm of an estimate. With no timing nearby, that is for caution.
static inline int64_t gfxtune_correction(const gfxtune_neighbours *found, int contender) {
    int64_t errors = 0, weights = 0;
    for (int i = 0; i < found->count; i++) {
        int grade = found->grades[i][contender];
        int64_t weight = grade % GFXTUNE_LOSSES == GFXTUNE_UNTIMED ? 0 : found->weights[i];
        errors += weight * (grade / GFXTUNE_LOSSES - GFXTUNE_NO_ERROR);
        weights += weight;
    }
    return weights ? errors * (GFXTUNE_OCTAVE / 128) / weights : GFXTUNE_OCTAVE / 2;
}

static inline gfxtune_choice gfxtune_compare(const gfxtune_chooser *chooser, const int64_t *work,
                                             int64_t cu_count, gfxtune_probe probe, void *context,
                                             int thorough) {
    gfxtune_neighbours found;
    uint8_t order[GFXTUNE_CONTENDERS] = {0};
    gfxtune_find_neighbours(chooser, work, &found);
    int likely = gfxtune_rank(&found, chooser->contenders, order);
    gfxtune_choice best = {-1, 0, 0, 0}, next = best;
    int64_t least = INT64_MAX;
    for (int i = 0, tried = 0; i < chooser->candidates; i++) {
        int spare = i >= chooser->contenders;
        if (tried == GFXTUNE_SHORTLIST || (i >= likely && tried))
            break;
        next.candidate = spare ? i : order[i];
        if (!probe(context, &next, thorough))
            continue;
        tried++;
        double time_us =
            gfxtune_estimate(&chooser->models[next.candidate], work, next.tiles, cu_count);
        int64_t cost =
            gfxtune_log(time_us) + (spare ? 0 : gfxtune_correction(&found, next.candidate));
        if (cost < least) {
            least = cost;
            best = next;
        }
    }
    best.time_us = best.candidate < 0 ? 0 : gfxtune_exp(least);
    return best;
}

static inline gfxtune_choice gfxtune_choose(const gfxtune_chooser *chooser, const int64_t *work,
                                            int64_t cu_count, gfxtune_probe probe, void *context) {
    for (int thorough = 0;; thorough = 1) {
        gfxtune_choice choice = gfxtune_compare(chooser, work, cu_count, probe, context, thorough);
        if (thorough || choice.candidate < 0 || probe(context, &choice, 1))
            return choice;
    }
}

#endif
