#include "export/fit.h"

#include "base/memory.h"

#include <math.h>

enum { TERMS = GFXTUNE_TERMS, MOST_SWEEPS = 200 };

// Where the timings cannot tell terms apart, this shares the time among them.
static const double ridge = 1e-3;

// The normal equations, with each term scaled to unit length.
typedef struct {
    double gram[TERMS][TERMS], targets[TERMS], scales[TERMS], total_weight;
} Equations;

static Equations equations_of(const Observation *observations, size_t count, int64_t cu_count,
                              int occupancy) {
    Equations e = {0};
    for (const Observation *o = observations; o < observations + count; o++) {
        double terms[TERMS];
        gfxtune_terms(o->work, o->tiles, cu_count, occupancy, terms);
        e.total_weight += o->weight;
        for (int i = 0; i < TERMS; i++) {
            terms[i] /= o->time_us;
            e.targets[i] += o->weight * terms[i];
            for (int j = 0; j <= i; j++)
                e.gram[i][j] += o->weight * terms[i] * terms[j];
        }
    }
    for (int i = 0; i < TERMS; i++) {
        e.scales[i] = 1 / sqrt(e.gram[i][i]);
        e.targets[i] *= e.scales[i];
        for (int j = 0; j <= i; j++)
            e.gram[j][i] = e.gram[i][j] *= e.scales[i] * e.scales[j];
    }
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
            double slope = ridge * costs[i] - e->targets[i];
            for (int j = 0; j < TERMS; j++)
                slope += e->gram[i][j] * costs[j];
            double step = fmax(-slope / (1 + ridge), -costs[i]);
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

gfxtune_model fit_model(const Observation *observations, size_t count, int64_t cu_count) {
    static const int occupancies[] = {1, 2, 3, 4, 6, 8};
    gfxtune_model model = {.occupancy = 1};
    int64_t most_tiles = 0;
    for (size_t i = 0; i < count; i++)
        most_tiles = observations[i].tiles > most_tiles ? observations[i].tiles : most_tiles;
    double least = INFINITY;
    for (size_t i = 0; count && i < COUNT_OF(occupancies) && (!i || most_tiles > cu_count); i++) {
        Equations equations = equations_of(observations, count, cu_count, occupancies[i]);
        double costs[TERMS], error = solve(&equations, costs);
        if (error >= least)
            continue;
        least = error;
        model.occupancy = occupancies[i];
        for (int j = 0; j < TERMS; j++) {
            double cost = costs[j] * equations.scales[j];
            model.costs[j] = cost > 1e-30 ? (float)cost : 0;
        }
    }
    return model;
}
