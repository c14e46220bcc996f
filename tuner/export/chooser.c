// Trains a variant's chooser: picks the contenders, fits their models and grades them.
#include "base/memory.h"
#include "export/fit.h"
#include "export/variant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A kernel that is never this close to a winner is unlikely to win between the tuned problems.
static const double contending_share = 0.85;

#define FOR_EACH_ANCHOR(anchor, variant, held_out)                                                 \
    for (const Anchor *anchor = (variant)->anchors;                                                \
         anchor < (variant)->anchors + (variant)->anchor_count; anchor++)                          \
        if (isfinite(anchor->best_us) && !((held_out) && (held_out)[anchor - (variant)->anchors]))

// Of the winner's speed.
static double share_of(const Anchor *anchor, size_t column) {
    return anchor->best_us / anchor->costs_us[column];
}

// It matters little how slow a kernel is where it is far behind.
void chooser_add_spare(Chooser *chooser, const Variant *variant, size_t column,
                       const bool *held_out) {
    const Survey *survey = variant->survey;
    Observation *observations = allocate(variant->anchor_count, sizeof *observations);
    size_t count = 0;
    Tiling tiling = {1, 1, 1};
    FOR_EACH_ANCHOR (anchor, variant, held_out) {
        if (!isfinite(anchor->costs_us[column]))
            continue;
        if (count == 0)
            tiling = kernel_tiling(&survey->kernels[variant->kernels[column]], &survey->device,
                                   &anchor->tuned->problem);
        observations[count++] =
            (Observation){gfxtune_extent_of(anchor->work, survey->device.cu_count),
                          anchor->costs_us[column], pow(share_of(anchor, column), 3)};
    }
    int candidate = chooser->table.candidates++;
    chooser->columns[candidate] = column;
    fit_model(&chooser->models[candidate / GFXTUNE_LANES], candidate % GFXTUNE_LANES, &tiling,
              observations, count);
    free(observations);
}

typedef struct {
    const Variant *variant;
    const bool *held_out;
    bool *taken;     // of each column
    double *reached; // on each anchor, the best share so far
} Draft;

typedef double (*Merit)(const Draft *draft, size_t column);

static double added_speed(const Draft *draft, size_t column) {
    double gain = 0;
    FOR_EACH_ANCHOR (anchor, draft->variant, draft->held_out)
        gain +=
            fmax(0, share_of(anchor, column) - draft->reached[anchor - draft->variant->anchors]);
    return gain;
}

static double near_wins(const Draft *draft, size_t column) {
    double sum = 0;
    FOR_EACH_ANCHOR (anchor, draft->variant, draft->held_out)
        sum += fmax(0, share_of(anchor, column) - contending_share);
    return sum;
}

static double mean_share(const Draft *draft, size_t column) {
    double sum = 0, count = 0;
    FOR_EACH_ANCHOR (anchor, draft->variant, draft->held_out) {
        sum += share_of(anchor, column);
        count += isfinite(anchor->costs_us[column]) != 0;
    }
    return sum / fmax(count, 1) + 1e-9;
}

// Takes candidates, the most deserving first, until there are `most` or none has merit.
static void draft_by(Chooser *chooser, Draft *draft, Merit merit, size_t most) {
    const Variant *variant = draft->variant;
    double *merits = allocate(variant->timed_count, sizeof *merits);
    for (bool stale = true; (size_t)chooser->table.candidates < most;
         stale = merit == added_speed) {
        size_t best = 0;
        for (size_t column = 0; column < variant->timed_count; column++) {
            if (stale || draft->taken[column])
                merits[column] = draft->taken[column] ? 0 : merit(draft, column);
            best = merits[column] > merits[best] ? column : best;
        }
        if (!variant->timed_count || merits[best] <= 0)
            break;
        draft->taken[best] = true;
        chooser_add_spare(chooser, variant, best, draft->held_out);
        for (size_t i = 0; i < variant->anchor_count; i++)
            draft->reached[i] = fmax(draft->reached[i], share_of(&variant->anchors[i], best));
    }
    free(merits);
}

static uint16_t grade_of(const Chooser *chooser, const Anchor *anchor, int contender,
                         int cu_count) {
    double time_us = anchor->costs_us[chooser->columns[contender]];
    float estimate_us =
        gfxtune_estimate(&chooser->models[contender / GFXTUNE_LANES], contender % GFXTUNE_LANES,
                         gfxtune_extent_of(anchor->work, cu_count));
    return isfinite(time_us) ? (uint16_t)fmax(1, fmin(round(GFXTUNE_PAR * time_us / estimate_us),
                                                      GFXTUNE_WORST_GRADE))
                             : 0;
}

static void grade_contenders(Chooser *chooser, const Variant *variant, const bool *held_out) {
    gfxtune_chooser *table = &chooser->table;
    int lanes = gfxtune_lanes_for(table->contenders);
    int16_t *place = chooser->places =
        allocate(variant->anchor_count * GFXTUNE_FEATURES, sizeof *place);
    uint16_t *grade = chooser->grades =
        allocate(variant->anchor_count * (size_t)lanes, sizeof *grade);
    FOR_EACH_ANCHOR (anchor, variant, held_out) {
        memcpy(place, anchor->place, sizeof anchor->place);
        place += GFXTUNE_FEATURES;
        for (int i = 0; i < table->contenders; i++)
            grade[i] = grade_of(chooser, anchor, i, variant->survey->device.cu_count);
        grade += lanes;
        table->anchors++;
    }
    table->places = chooser->places;
    table->grades = chooser->grades;
    table->models = chooser->models;
}

void chooser_train(Chooser *chooser, const Variant *variant, const bool *held_out) {
    *chooser = (Chooser){
        .columns = allocate(variant->column_count, sizeof *chooser->columns),
        .models = allocate(variant->column_count / GFXTUNE_LANES + 1, sizeof *chooser->models)};
    Draft draft = {variant, held_out, allocate(variant->timed_count, sizeof *draft.taken),
                   allocate(variant->anchor_count, sizeof *draft.reached)};
    draft_by(chooser, &draft, added_speed, GFXTUNE_CONTENDERS);
    if (!variant->lean)
        draft_by(chooser, &draft, near_wins, GFXTUNE_CONTENDERS);
    chooser->table.contenders = chooser->table.candidates;
    if (!variant->lean)
        draft_by(chooser, &draft, mean_share, variant->timed_count);
    grade_contenders(chooser, variant, held_out);
    free(draft.reached);
    free(draft.taken);
}

void chooser_free(Chooser *chooser) {
    free(chooser->columns);
    free(chooser->places);
    free(chooser->grades);
    free(chooser->models);
}
