// The chooser: picks an instance for a problem that was never tuned. The tuner runs this same code.
//
// Copying the nearest tuned problem's winner is not enough, because time is not smooth in the
// sizes. One more row can start another row of tiles, and that can start another wave of
// workgroups. So each instance has a small model of its time, whose terms count tiles and waves.
// The model gets the steps right, and the tuned problems nearby correct its level.
//
//     candidate   an instance that may be offered
//     anchor      a tuned problem that the chooser has learnt from
//     band        the anchors with a like number of rows
//     contender   a candidate that is fast somewhere in a band
//     grade       an instance's measured time on an anchor, over its model's time there
//     cover       an anchor that is the problem with more rows, whose winner takes as many tiles
//
// A choice takes five steps:
//
//     1. Find the problem's band, and its nearest anchors there.
//     2. Blend each contender's grades on those anchors, the nearer ones counting more.
//     3. Multiply that grade by the contender's model of the problem.
//     4. Take the fastest contender whose descriptor accepts the problem.
//     5. Take a cover's winner instead, unless that contender is clearly faster than the cover.
//
// tuner/export/chooser/ fits the models and works out the grades.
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

enum { GFXTUNE_TERMS = 8, GFXTUNE_NEIGHBOURS = 8, GFXTUNE_CONTENDERS = 192, GFXTUNE_LANES = 8 };

// A grade is an instance's time on a tuned problem over its model's, times GFXTUNE_PAR; or 0 if it
// has no time there. Grades are blended in 16 bits, with weights that add up to GFXTUNE_WEIGHT.
enum { GFXTUNE_PAR = 256, GFXTUNE_WORST_GRADE = 1023, GFXTUNE_WEIGHT = 64 };

// The models of several instances side by side, so that compilers use vectors.
typedef struct {
    float per_row[GFXTUNE_LANES], per_column[GFXTUNE_LANES]; // one over a tile's height and width
    float copies[GFXTUNE_LANES];                             // workgroups for each tile
    float per_unit[GFXTUNE_LANES];  // one over the share of the compute units that it can use
    float per_place[GFXTUNE_LANES]; // one over the workgroups that a compute unit holds at once
    float costs[GFXTUNE_TERMS][GFXTUNE_LANES];
} gfxtune_models;

// Problems with a like number of rows, and the candidates that contend for them.
typedef struct {
    int64_t most_rows;
    int anchors, contenders;
    const int16_t *places;      // of each anchor, a tuned problem; sorted
    const uint16_t *grades;     // of each anchor and contender, in whole sets of lanes
    const uint16_t *candidates; // that each contender is
    const gfxtune_models *models;
} gfxtune_band;

typedef struct {
    int64_t work[GFXTUNE_FEATURES], fewest_rows; // that take as many of its winner's tiles
    int winner;
    double time_us;
} gfxtune_cover;

// When no contender takes a problem, the first candidate that does is the answer.
typedef struct {
    int candidates;
    const gfxtune_models *models;
    const gfxtune_band *bands; // the last has no limit
    int is_routed;             // so the products differ in their rows, and only the mean is known
    int cover_count;
    const gfxtune_cover *covers; // sorted by their rows
    double doubt;                // the share by which the best estimate may be too low
} gfxtune_chooser;

typedef struct {
    int candidate; // -1 for none
    int64_t workspace_bytes;
    double time_us;
    int is_proven; // it won on a cover, which outweighs any guess that it is not worth trying
} gfxtune_choice;

// Whether the choice's candidate can run the problem. If so it sets the workspace.
typedef int (*gfxtune_probe)(void *context, gfxtune_choice *choice);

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

// Logarithms, near enough: a double's exponent and the start of its mantissa. An instance's time
// follows the depth closely, so that counts least, and no tile is much thinner than 16.
static inline void gfxtune_place(const int64_t *work, int16_t *place) {
    static const int offsets[GFXTUNE_FEATURES] = {8, 8, 8, 0, 0};
    static const int per_octave[GFXTUNE_FEATURES] = {64, 64, 5, 64, 64};
    for (int i = 0; i < GFXTUNE_FEATURES; i++) {
        int64_t logarithm = (gfxtune_bits_of((double)work[i] + offsets[i]) >> 44) - (1023 << 8);
        place[i] = (int16_t)(logarithm * per_octave[i] / 256);
    }
}

// Spelt out, since compilers leave the loop rolled and this is much of a lookup.
static inline int32_t gfxtune_distance(const int16_t *a, const int16_t *b) {
    int32_t d[GFXTUNE_FEATURES] = {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3], a[4] - b[4]};
    return d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + d[3] * d[3] + d[4] * d[4];
}

// A call would keep a loop over lanes from using vectors.
#ifdef __GNUC__
#define GFXTUNE_IN_LANES static inline __attribute__((always_inline))
#else
#define GFXTUNE_IN_LANES static inline
#endif

// At most 2^29, so that its parts can be counted in 32 bits. The limit is put on the bits, since
// compilers will not use vectors for a choice between floats that are then converted.
GFXTUNE_IN_LANES float gfxtune_countable(float amount) {
    const int32_t most_bits = (127 + 29) << 23;
    int32_t bits;
    memcpy(&bits, &amount, sizeof bits);
    bits = bits < most_bits ? bits : most_bits;
    memcpy(&amount, &bits, sizeof bits);
    return amount;
}

typedef struct {
    float rows, columns, depth, products, per_cu, is_routed;
} gfxtune_extent;

static inline gfxtune_extent gfxtune_extent_of(const int64_t *work, int64_t cu_count,
                                               int is_routed) {
    gfxtune_extent extent = {gfxtune_countable((float)work[GFXTUNE_ROWS]),
                             gfxtune_countable((float)work[GFXTUNE_COLUMNS]),
                             (float)work[GFXTUNE_DEPTH],
                             (float)work[GFXTUNE_PRODUCTS],
                             1 / (float)cu_count,
                             (float)is_routed};
    return extent;
}

// A whole amount over a divisor, rounded up.
GFXTUNE_IN_LANES float gfxtune_parts(float amount, float per_part) {
    return (float)((int32_t)((amount - 0.25F) * per_part) + 1);
}

// The amounts of which a time is a weighted sum. Each compute unit takes its workgroups in turns,
// and the device takes them in waves. Pairs of units share a path to memory, and rows that a tile
// has to spare are not free to load.
GFXTUNE_IN_LANES void gfxtune_terms(const gfxtune_models *models, int lane, gfxtune_extent e,
                                    float *terms) {
    float down = gfxtune_parts(e.rows, models->per_row[lane]);
    // Routed rows have no step at a whole tile. A group's last tile is half full on average, but a
    // group with few rows still takes one.
    float share = e.rows * models->per_row[lane];
    down += e.is_routed * (share + 0.5F + 0.5F / (1 + 2 * share * (1 + 4 * share)) - down);
    float across =
        gfxtune_parts(e.columns, models->per_column[lane]) * e.products * models->copies[lane];
    float groups = down * across, per_unit = e.per_cu * models->per_unit[lane];
    float counted = gfxtune_countable(groups), turns = gfxtune_parts(counted, per_unit);
    float spare = down - (e.rows - 0.5F) * models->per_row[lane];
    terms[0] = 1;
    terms[1] = turns;
    terms[2] = turns * e.depth;
    terms[3] = gfxtune_parts(turns, models->per_place[lane]) * e.depth;
    terms[4] = gfxtune_parts(counted, 2 * per_unit) * e.depth;
    terms[5] = groups * e.depth;
    terms[6] = spare * across * e.depth;
    terms[7] = e.products * (e.rows > e.columns ? e.rows : e.columns) * e.depth;
}

GFXTUNE_IN_LANES float gfxtune_estimate(const gfxtune_models *m, int lane, gfxtune_extent extent) {
    float t[GFXTUNE_TERMS];
    gfxtune_terms(m, lane, extent, t);
    return m->costs[0][lane] * t[0] + m->costs[1][lane] * t[1] + m->costs[2][lane] * t[2] +
           m->costs[3][lane] * t[3] + m->costs[4][lane] * t[4] + m->costs[5][lane] * t[5] +
           m->costs[6][lane] * t[6] + m->costs[7][lane] * t[7];
}

static inline int gfxtune_lanes_for(int count) {
    return (count + GFXTUNE_LANES - 1) / GFXTUNE_LANES * GFXTUNE_LANES;
}

typedef struct {
    int count;
    int32_t distances[GFXTUNE_NEIGHBOURS]; // ascending
    const uint16_t *grades[GFXTUNE_NEIGHBOURS];
    uint16_t weights[GFXTUNE_NEIGHBOURS];
} gfxtune_neighbours;

// False once this anchor, and so each beyond it, is too far along the first feature alone.
static inline int gfxtune_visit(const gfxtune_band *band, int anchor, const int16_t *place,
                                gfxtune_neighbours *found) {
    if (anchor < 0 || anchor >= band->anchors)
        return 0;
    const int16_t *there = band->places + (ptrdiff_t)anchor * GFXTUNE_FEATURES;
    int32_t distance = gfxtune_distance(there, place);
    int at = GFXTUNE_NEIGHBOURS - 1;
    if (distance >= found->distances[at])
        return (there[0] - place[0]) * (there[0] - place[0]) < found->distances[at];
    for (; at > 0 && found->distances[at - 1] > distance; at--) {
        found->distances[at] = found->distances[at - 1];
        found->grades[at] = found->grades[at - 1];
    }
    found->distances[at] = distance;
    found->grades[at] = band->grades + (ptrdiff_t)anchor * gfxtune_lanes_for(band->contenders);
    found->count += found->count < GFXTUNE_NEIGHBOURS;
    return 1;
}

static inline void gfxtune_find_neighbours(const gfxtune_band *band, const int64_t *work,
                                           gfxtune_neighbours *found) {
    int16_t place[GFXTUNE_FEATURES];
    gfxtune_place(work, place);
    memset(found, 0, sizeof *found);
    for (int i = 0; i < GFXTUNE_NEIGHBOURS; i++)
        found->distances[i] = INT32_MAX;
    int low = 0;
    for (int high = band->anchors; low < high;) {
        int middle = (low + high) / 2;
        if (band->places[(ptrdiff_t)middle * GFXTUNE_FEATURES] < place[0])
            low = middle + 1;
        else
            high = middle;
    }
    for (int step = 0, open = 1; open; step++)
        open = gfxtune_visit(band, low + step, place, found) +
               gfxtune_visit(band, low - 1 - step, place, found);
}

// By the inverse square of distance, but each has some say.
static inline void gfxtune_weigh(gfxtune_neighbours *found) {
    int32_t closeness[GFXTUNE_NEIGHBOURS], total = 0, whole = GFXTUNE_WEIGHT;
    for (int i = 0; i < found->count; i++)
        total += closeness[i] = (1 << 27) / (found->distances[i] + 100) + 1;
    for (int i = 0; i < found->count; i++)
        found->weights[i] = (uint16_t)(1 + closeness[i] * (whole - GFXTUNE_NEIGHBOURS) / total);
}

// The times of one set of lanes. A model is trusted less where neighbours have no time for it.
static inline void gfxtune_predict(const gfxtune_band *band, const gfxtune_neighbours *found,
                                   int first, gfxtune_extent extent, float *times_us) {
    uint16_t sums[GFXTUNE_LANES] = {0}, weights[GFXTUNE_LANES] = {0};
    for (int i = 0; i < found->count; i++) {
        uint16_t grades[GFXTUNE_LANES], weight = found->weights[i];
        memcpy(grades, found->grades[i] + first, sizeof grades);
        for (int lane = 0; lane < GFXTUNE_LANES; lane++) {
            sums[lane] = (uint16_t)(sums[lane] + weight * grades[lane]);
            weights[lane] = (uint16_t)(weights[lane] + weight * (grades[lane] != 0));
        }
    }
    const float caution = 0.02F, own_weight = 48;
    const gfxtune_models *models = &band->models[first / GFXTUNE_LANES];
    float times[GFXTUNE_LANES];
    for (int lane = 0; lane < GFXTUNE_LANES; lane++) {
        float weight = weights[lane];
        float grade = ((float)sums[lane] / (float)GFXTUNE_PAR + own_weight) / (weight + own_weight);
        times[lane] = gfxtune_estimate(models, lane, extent) * grade *
                      (1 + caution - caution / (float)GFXTUNE_WEIGHT * weight);
    }
    memcpy(times_us, times, sizeof times);
}

// Keys that sort as the times do, to a part in 30,000, and end with the contender's number.
static inline void gfxtune_rank(const gfxtune_band *band, const int64_t *work,
                                gfxtune_extent extent, int32_t *keys) {
    gfxtune_neighbours found;
    gfxtune_find_neighbours(band, work, &found);
    gfxtune_weigh(&found);
    for (int first = 0; first < band->contenders; first += GFXTUNE_LANES) {
        float times_us[GFXTUNE_LANES];
        int32_t bits[GFXTUNE_LANES];
        gfxtune_predict(band, &found, first, extent, times_us);
        memcpy(bits, times_us, sizeof bits);
        for (int lane = 0; lane < GFXTUNE_LANES; lane++)
            keys[first + lane] = (bits[lane] & 0x7fffff00) | (first + lane);
    }
    for (int i = band->contenders; i > 0 && i % GFXTUNE_LANES; i++)
        keys[i] = INT32_MAX;
}

static inline int32_t gfxtune_least_key(const int32_t *keys, int count) {
    int32_t lanes[GFXTUNE_LANES], least = INT32_MAX;
    memcpy(lanes, keys, sizeof lanes);
    for (int first = GFXTUNE_LANES; first < count; first += GFXTUNE_LANES)
        for (int lane = 0; lane < GFXTUNE_LANES; lane++)
            lanes[lane] = keys[first + lane] < lanes[lane] ? keys[first + lane] : lanes[lane];
    for (int lane = 0; lane < GFXTUNE_LANES; lane++)
        least = lanes[lane] < least ? lanes[lane] : least;
    return least;
}

static inline gfxtune_choice gfxtune_least_estimate(const gfxtune_chooser *chooser,
                                                    const int64_t *work, int64_t cu_count,
                                                    gfxtune_probe probe, void *context) {
    gfxtune_extent extent = gfxtune_extent_of(work, cu_count, chooser->is_routed);
    const gfxtune_band *band = chooser->bands;
    while (work[GFXTUNE_ROWS] > band->most_rows)
        band++;
    gfxtune_choice choice = {-1, 0, 0, 0}, none = choice;
    int32_t keys[GFXTUNE_CONTENDERS];
    gfxtune_rank(band, work, extent, keys);
    for (int i = -band->contenders; i < chooser->candidates; i++) {
        float time_us;
        if (i < 0) {
            int32_t key = gfxtune_least_key(keys, band->contenders);
            memcpy(&time_us, &key, sizeof time_us);
            choice.candidate = band->candidates[key & 0xff];
            keys[key & 0xff] = INT32_MAX;
        } else {
            time_us =
                gfxtune_estimate(&chooser->models[i / GFXTUNE_LANES], i % GFXTUNE_LANES, extent);
            choice.candidate = i;
        }
        choice.time_us = time_us;
        if (probe(context, &choice))
            return choice;
    }
    return none;
}

// Whether `wider` is the same work, with as many rows or more.
static inline int gfxtune_covers(const int64_t *wider, const int64_t *work) {
    return wider[GFXTUNE_ROWS] >= work[GFXTUNE_ROWS] &&
           !memcmp(wider + 1, work + 1, (GFXTUNE_FEATURES - 1) * sizeof *work);
}

static inline const gfxtune_cover *gfxtune_find_cover(const gfxtune_chooser *chooser,
                                                      const int64_t *work) {
    for (int i = 0; i < chooser->cover_count; i++) {
        const gfxtune_cover *cover = &chooser->covers[i];
        if (cover->fewest_rows <= work[GFXTUNE_ROWS] && gfxtune_covers(cover->work, work))
            return cover;
    }
    return NULL;
}

static inline gfxtune_choice gfxtune_choose(const gfxtune_chooser *chooser, const int64_t *work,
                                            int64_t cu_count, gfxtune_probe probe, void *context) {
    gfxtune_choice estimated = gfxtune_least_estimate(chooser, work, cu_count, probe, context);
    const gfxtune_cover *cover = gfxtune_find_cover(chooser, work);
    if (!cover ||
        (estimated.candidate >= 0 && estimated.time_us * (1 + chooser->doubt) < cover->time_us))
        return estimated;
    gfxtune_choice proven = {cover->winner, 0, cover->time_us, 1};
    return probe(context, &proven) ? proven : estimated;
}

#endif
