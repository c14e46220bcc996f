// Fits an instance's model to its times.
#ifndef GFXTUNE_EXPORT_CHOOSER_FIT_H
#define GFXTUNE_EXPORT_CHOOSER_FIT_H

#include "export/runtime/choose.h"
#include "export/survey/resolved_kernel.h"

typedef struct {
    const Tiling *tiling; // of the instance that was timed, which may be another
    gfxtune_extent extent;
    double time_us, weight;
} Observation;

// Sets one lane to the model with no negative cost that has the least weighted square of relative
// errors. With no observation, every cost is 0.
void fit_model(gfxtune_models *models, int lane, const Tiling *tiling,
               const Observation *observations, size_t count);

#endif
