// Fits an instance's model to its times.
#ifndef GFXTUNE_EXPORT_FIT_H
#define GFXTUNE_EXPORT_FIT_H

#include "export/runtime/choose.h"

typedef struct {
    const int64_t *work;
    int64_t tiles;
    double time_us, weight;
} Observation;

// The model with no negative cost that has the least weighted square of relative errors. With no
// observation, every cost is 0.
gfxtune_model fit_model(const Observation *observations, size_t count, int64_t cu_count);

#endif
