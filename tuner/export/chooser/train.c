// Trains a variant's chooser: lists its candidates, and for each band of rows picks the contenders,
// fits their models and grades them.
#include "base/memory.h"
#include "base/number.h"
#include "export/chooser/fit.h"
#include "export/chooser/shortlist.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BANDS = 4, LEAST_BAND_ANCHORS = 48, MOST_CANDIDATES = UINT16_MAX };

// In octaves of rows: how far beyond a band anchors still count in choosing its contenders, in
// the models, and as neighbours.
static const double shortlist_reach = 0.5, fitting_reach = 1.5, neighbours_reach = 0.75;
// A model of next to no timings is taken to be this much too hopeful.
static const double inexperience = 0.2;
// Timings that weigh less than ample are joined by those of tiles within about so many octaves.
static const double ample_weight = 12, kin_reach = 0.45, least_borrowed_weight = 0.02;
// The least of many estimates is too low by about this share, over the root of the anchors' number.
static const double lone_anchors_doubt = 0.6;

// The anchors that a chooser learns from, by place.
typedef struct {
    const Variant *variant;
    const Anchor **anchors;
    size_t count;
} TrainingSet;

static bool is_routed(const Variant *variant) {
    return variant->problems[0]->problem.op->table->route != NULL;
}

static gfxtune_extent extent_of(const Variant *variant, const Anchor *anchor) {
    return gfxtune_extent_of(anchor->work, variant->survey->device.cu_count, is_routed(variant));
}

static double octaves_of(const Anchor *anchor) {
    return log2((double)anchor->work[GFXTUNE_ROWS] + 8);
}

// From the band of anchors `first` to `last`; 0 inside it.
static double octaves_away(const TrainingSet *training, size_t first, size_t last, size_t anchor) {
    if (anchor >= first && anchor <= last)
        return 0;
    double own = octaves_of(training->anchors[anchor]);
    return fmax(0, fmax(octaves_of(training->anchors[first]) - own,
                        own - octaves_of(training->anchors[last])));
}

static double *anchor_weights(const TrainingSet *training, size_t first, size_t last,
                              double reach) {
    double *weights = allocate(training->count, sizeof *weights);
    for (size_t i = 0; i < training->count; i++)
        weights[i] = pow(1 + pow(octaves_away(training, first, last, i) / reach, 2), -2);
    return weights;
}

typedef struct {
    Observation *items;
    size_t count;
    double weight;
} Observations;

// It matters little how slow a kernel is where it is far behind.
static void observe(Observations *found, const TrainingSet *training, const double *weights,
                    size_t column, double trust) {
    const Variant *variant = training->variant;
    for (size_t i = 0; i < training->count; i++) {
        const Anchor *anchor = training->anchors[i];
        double share = anchor_share(anchor, column),
               weight = trust * share * share * share * (weights ? weights[i] : 1);
        if (weight <= (trust < 1 ? least_borrowed_weight : 0))
            continue;
        found->weight += weight;
        *APPEND(found->items, found->count) =
            (Observation){&variant->tilings[column], extent_of(variant, anchor),
                          anchor->costs_us[column], weight};
    }
}

// Instances are kin if they differ only in one side of their tile. The result falls from 1 to 0 as
// the tiles grow apart.
static double kinship(const Variant *variant, size_t column, size_t other) {
    const Kernel *a = variant_column(variant, column), *b = variant_column(variant, other);
    const Tiling *own = &variant->tilings[column], *theirs = &variant->tilings[other];
    if (a->family != b->family || own->copies != theirs->copies ||
        (own->height == theirs->height) == (own->width == theirs->width))
        return 0;
    int differences = 0;
    for (int i = 0; i < a->family->parameter_count; i++)
        differences += a->parameters[i] != b->parameters[i];
    if (differences != 1)
        return 0;
    return exp(
        -pow(log2(own->height * own->width / (theirs->height * theirs->width)) / kin_reach, 2));
}

// A tile that suits few sizes has few timings, and then learns from those of its kin too. Gives
// their whole weight.
static double fit_column(const TrainingSet *training, const double *weights, size_t column,
                         gfxtune_models *models, int number) {
    const Variant *variant = training->variant;
    Observations found = {0};
    observe(&found, training, weights, column, 1);
    bool borrows = found.weight < ample_weight;
    for (size_t other = 0; borrows && other < variant->timed_count; other++) {
        double trust = kinship(variant, column, other);
        if (trust > least_borrowed_weight)
            observe(&found, training, weights, other, trust);
    }
    fit_model(&models[number / GFXTUNE_LANES], number % GFXTUNE_LANES, &variant->tilings[column],
              found.items, found.count);
    free(found.items);
    return found.weight;
}

static uint16_t grade_of(const gfxtune_models *models, int contender, gfxtune_extent extent,
                         double time_us) {
    float estimate_us =
        gfxtune_estimate(&models[contender / GFXTUNE_LANES], contender % GFXTUNE_LANES, extent);
    return isfinite(time_us) ? (uint16_t)fmax(1, fmin(round(GFXTUNE_PAR * time_us / estimate_us),
                                                      GFXTUNE_WORST_GRADE))
                             : 0;
}

static void grade_contenders(gfxtune_band *band, const Chooser *chooser,
                             const TrainingSet *training, size_t first, size_t last) {
    int lanes = gfxtune_lanes_for(band->contenders);
    int16_t *place = allocate(training->count * GFXTUNE_FEATURES, sizeof *place);
    uint16_t *grade = allocate(training->count * (size_t)lanes, sizeof *grade);
    band->places = place;
    band->grades = grade;
    for (size_t i = 0; i < training->count; i++) {
        const Anchor *anchor = training->anchors[i];
        if (octaves_away(training, first, last, i) > neighbours_reach)
            continue;
        gfxtune_extent extent = extent_of(training->variant, anchor);
        memcpy(place, anchor->place, sizeof anchor->place);
        for (int j = 0; j < band->contenders; j++)
            grade[j] = grade_of(band->models, j, extent,
                                anchor->costs_us[chooser->columns[band->candidates[j]]]);
        place += GFXTUNE_FEATURES;
        grade += lanes;
        band->anchors++;
    }
}

static void train_band(gfxtune_band *band, const Chooser *chooser, const TrainingSet *training,
                       size_t first, size_t last) {
    size_t picks[GFXTUNE_CONTENDERS];
    double *weights = anchor_weights(training, first, last, shortlist_reach),
           experience[GFXTUNE_CONTENDERS];
    AnchorSet set = {training->anchors, weights, training->count};
    band->contenders = (int)shortlist_contenders(
        &set, chooser->columns, (size_t)smaller(chooser->table.candidates, MOST_CANDIDATES), picks,
        GFXTUNE_CONTENDERS);
    free(weights);

    uint16_t *candidates = allocate(GFXTUNE_CONTENDERS, sizeof *candidates);
    gfxtune_models *models = allocate(GFXTUNE_CONTENDERS / GFXTUNE_LANES + 1, sizeof *models);
    band->candidates = candidates;
    band->models = models;
    weights = anchor_weights(training, first, last, fitting_reach);
    for (int i = 0; i < band->contenders; i++) {
        candidates[i] = (uint16_t)picks[i];
        experience[i] = fit_column(training, weights, chooser->columns[picks[i]], models, i);
    }
    free(weights);

    grade_contenders(band, chooser, training, first, last);
    for (int i = 0; i < band->contenders; i++)
        for (int term = 0; term < GFXTUNE_TERMS; term++)
            models[i / GFXTUNE_LANES].costs[term][i % GFXTUNE_LANES] *=
                (float)(1 + inexperience / (1 + experience[i]));
}

// About as many anchors in each. Those with one number of rows stay together.
static void train_bands(Chooser *chooser, const TrainingSet *training) {
    size_t wanted = (size_t)clamp((int64_t)training->count / LEAST_BAND_ANCHORS, 1, MOST_BANDS),
           first = 0;
    for (size_t part = 1; part <= wanted && first < training->count; part++) {
        size_t last =
            (size_t)larger((int64_t)first, (int64_t)(training->count * part / wanted) - 1);
        while (last + 1 < training->count &&
               training->anchors[last + 1]->place[0] == training->anchors[last]->place[0])
            last++;
        gfxtune_band *band = &chooser->bands[chooser->band_count++];
        train_band(band, chooser, training, first, last);
        first = last + 1;
        if (first < training->count)
            band->most_rows = (int64_t)sqrt((double)training->anchors[last]->work[GFXTUNE_ROWS] *
                                            (double)training->anchors[first]->work[GFXTUNE_ROWS]);
    }
    if (training->count == 0)
        train_band(&chooser->bands[chooser->band_count++], chooser, training, 0, 0);
    chooser->bands[chooser->band_count - 1].most_rows = INT64_MAX;
}

// The host never sees routed rows, so no problem is known to cover another.
static void list_covers(Chooser *chooser, const TrainingSet *training) {
    gfxtune_chooser *table = &chooser->table;
    for (size_t i = 0; !table->is_routed && i < training->count; i++) {
        const Anchor *anchor = training->anchors[i];
        gfxtune_cover cover = {.time_us = anchor->best_us};
        while (cover.winner < table->candidates &&
               anchor->costs_us[chooser->columns[cover.winner]] > anchor->best_us)
            cover.winner++;
        if (cover.winner == table->candidates)
            continue;
        int64_t height = (int64_t)training->variant->tilings[chooser->columns[cover.winner]].height;
        memcpy(cover.work, anchor->work, sizeof cover.work);
        cover.fewest_rows = (cover.work[GFXTUNE_ROWS] - 1) / height * height + 1;
        chooser->covers[table->cover_count++] = cover;
    }
    table->covers = chooser->covers;
    table->doubt = lone_anchors_doubt / sqrt((double)larger((int64_t)training->count, 1));
}

static TrainingSet training_set(const Variant *variant, const bool *held_out) {
    TrainingSet training = {variant,
                            (const Anchor **)allocate(variant->anchor_count, sizeof(Anchor *))};
    for (size_t i = 0; i < variant->anchor_count; i++)
        if (isfinite(variant->anchors[i].best_us) && !(held_out && held_out[i]))
            training.anchors[training.count++] = &variant->anchors[i];
    return training;
}

void chooser_add_spare(Chooser *chooser, const Variant *variant, size_t column) {
    TrainingSet training = training_set(variant, NULL);
    chooser->columns[chooser->table.candidates] = column;
    fit_column(&training, NULL, column, chooser->models, chooser->table.candidates++);
    free((void *)training.anchors);
}

void chooser_train(Chooser *chooser, const Variant *variant, const bool *held_out) {
    *chooser = (Chooser){
        .columns = allocate(variant->column_count, sizeof *chooser->columns),
        .models = allocate(variant->column_count / GFXTUNE_LANES + 1, sizeof *chooser->models),
        .bands = allocate(MOST_BANDS, sizeof *chooser->bands),
        .covers = allocate(variant->anchor_count, sizeof *chooser->covers)};
    TrainingSet training = training_set(variant, held_out);
    AnchorSet set = {training.anchors, NULL, training.count};
    int count =
        (int)shortlist_candidates(&set, variant->timed_count, variant->lean, chooser->columns);
    chooser->table = (gfxtune_chooser){count, chooser->models, chooser->bands, is_routed(variant)};
    // These only give an answer its time, which a trial does not read.
    for (int i = 0; !held_out && i < count; i++)
        fit_column(&training, NULL, chooser->columns[i], chooser->models, i);
    train_bands(chooser, &training);
    list_covers(chooser, &training);
    free((void *)training.anchors);
}

void chooser_free(Chooser *chooser) {
    for (const gfxtune_band *band = chooser->bands; band < chooser->bands + chooser->band_count;
         band++) {
        free((void *)band->places);
        free((void *)band->grades);
        free((void *)band->candidates);
        free((void *)band->models);
    }
    free(chooser->bands);
    free(chooser->covers);
    free(chooser->columns);
    free(chooser->models);
}
