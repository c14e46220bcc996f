#include "export/chooser/fit.h"

#include <math.h>

enum { TERMS = GFXTUNE_TERMS, TURNS_TERM = 1, TILES_TERM = 5, SPARE_TERM = 6, MOST_SWEEPS = 40 };

// Where the timings cannot tell terms apart, this shares the time among them.
static const double ridge = 3e-2;

// Round sizes leave tiles next to no spare rows, and so say nothing of what those cost. A row of
// tiles that is half spare is then taken to need this much longer.
static const double half_spare_cost = 0.25;

// The normal equations, with each term scaled to unit length. Spare rows are scaled as if there
// were half a tile of them, or one row fewer would multiply their share of the time.
typedef struct {
    double gram[TERMS][TERMS], targets[TERMS], scales[TERMS], priors[TERMS], total_weight;
} Equations;

static void set_tiling(gfxtune_models *models, int lane, const Tiling *tiling) {
    models->per_row[lane] = (float)(1 / tiling->height);
    models->per_column[lane] = (float)(1 / tiling->width);
    models->copies[lane] = (float)tiling->copies;
}

// Another instance's tiles are counted as they fell, and each is worth more if it is larger.
static void find_amounts(gfxtune_models *models, int lane, const Tiling *own, const Observation *o,
                         float *amounts) {
    static const double time_per_area = 0.8; // as a power
    set_tiling(models, lane, o->tiling);
    gfxtune_terms(models, lane, o->extent, amounts);
    if (o->tiling == own)
        return;
    double area = o->tiling->height * o->tiling->width / (own->height * own->width);
    float worth = (float)pow(area, time_per_area);
    for (int i = TURNS_TERM; i <= SPARE_TERM; i++)
        amounts[i] *= worth;
}

static Equations equations_of(gfxtune_models *models, int lane, const Tiling *own,
                              const Observation *observations, size_t count) {
    Equations e = {0};
    double half_spare_length = 0, spare_share = 0;
    for (const Observation *o = observations; o < observations + count; o++) {
        double terms[TERMS];
        float amounts[TERMS];
        find_amounts(models, lane, own, o, amounts);
        e.total_weight += o->weight;
        double down = gfxtune_parts(o->extent.rows, models->per_row[lane]);
        half_spare_length += o->weight * pow(amounts[TILES_TERM] / down / 2 / o->time_us, 2);
        spare_share += o->weight * half_spare_cost / down;
        for (int i = 0; i < TERMS; i++) {
            terms[i] = amounts[i] / o->time_us;
            e.targets[i] += o->weight * terms[i];
            for (int j = 0; j <= i; j++)
                e.gram[i][j] += o->weight * terms[i] * terms[j];
        }
    }
    for (int i = 0; i < TERMS; i++) {
        e.scales[i] = 1 / sqrt(fmax(e.gram[i][i], i == SPARE_TERM ? half_spare_length : 0));
        e.targets[i] *= e.scales[i];
        for (int j = 0; j <= i; j++)
            e.gram[j][i] = e.gram[i][j] *= e.scales[i] * e.scales[j];
    }
    e.priors[SPARE_TERM] =
        (1 - e.gram[SPARE_TERM][SPARE_TERM]) * spare_share / sqrt(e.total_weight);
    return e;
}

// Coordinate descent from equal shares. Gives the squared error.
static double solve(const Equations *e, double costs[TERMS]) {
    double unit = sqrt(e->total_weight), moved = INFINITY, error = e->total_weight;
    for (int i = 0; i < TERMS; i++)
        costs[i] = unit / TERMS;
    for (int sweep = 0; sweep < MOST_SWEEPS && moved > 1e-4 * unit; sweep++) {
        moved = 0;
        for (int i = 0; i < TERMS; i++) {
            double slope = ridge * (costs[i] - e->priors[i]) - e->targets[i];
            for (int j = 0; j < TERMS; j++)
                slope += e->gram[i][j] * costs[j];
            double step = fmax(-slope / (e->gram[i][i] + ridge), -costs[i]);
            costs[i] += step;
            moved += fabs(step);
        }
    }
    for (int i = 0; i < TERMS; i++) {
        error -= 2 * costs[i] * e->targets[i];
        for (int j = 0; j < TERMS; j++)
            error += costs[i] * e->gram[i][j] * costs[j];
    }
    return error;
}

// A cluster of workgroups needs compute units that are near each other, so some may stay idle. When
// the timings leave that open, it is the safer guess.
static const float clustered_share = 15.0F / 16;
static const double clustered_favour = 0.95;

static void set_capacity(gfxtune_models *models, int lane, int guess) {
    int occupancy = guess / 2 + 1;
    models->per_unit[lane] = guess % 2 ? 1 / clustered_share : 1;
    models->per_place[lane] = 1 / (float)occupancy;
}

void fit_model(gfxtune_models *models, int lane, const Tiling *tiling,
               const Observation *observations, size_t count) {
    enum { MOST_OCCUPANCY = 4 };
    double least = INFINITY;
    int best = 0;
    for (int guess = 0; count && guess < 2 * MOST_OCCUPANCY; guess++) {
        set_capacity(models, lane, guess);
        Equations equations = equations_of(models, lane, tiling, observations, count);
        double costs[TERMS], error = solve(&equations, costs) * (guess % 2 ? clustered_favour : 1);
        if (!(error < least))
            continue;
        least = error;
        best = guess;
        for (int i = 0; i < TERMS; i++) {
            double cost = costs[i] * equations.scales[i];
            models->costs[i][lane] = cost > 1e-30 && cost < 1e30 ? (float)cost : 0;
        }
    }
    set_capacity(models, lane, best);
    set_tiling(models, lane, tiling);
}
