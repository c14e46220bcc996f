// How the race and the final get their timings. They launch nothing themselves, so tests can give
// them made-up times.
#ifndef GFXTUNE_SEARCH_SAMPLER_H
#define GFXTUNE_SEARCH_SAMPLER_H

#include "search/candidate.h"

typedef enum {
    ROUND_OF_RACE,
    ROUND_OF_WARMING, // one instance by itself, with no break between its samples
    ROUND_OF_FINAL,
    ROUND_LAST, // of the final; the outputs are checked again
} Round;

typedef struct {
    // Sets each candidate's `latest_us` from one sample, or fails it.
    bool (*take)(void *context, const Subset *subset, Round round, Error *error);
    void *context;
    void (*rest)(void *context, double seconds); // leaves the device idle
} Sampler;

#endif
