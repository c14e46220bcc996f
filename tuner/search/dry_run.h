// `run --dry-run`: says what a run would do, and roughly how long it would take.
#ifndef GFXTUNE_SEARCH_DRY_RUN_H
#define GFXTUNE_SEARCH_DRY_RUN_H

#include "base/table.h"
#include "search/queue.h"

// Set `table` and zero the rest.
typedef struct {
    Table *table; // gets a row for each problem
    size_t problems, to_tune, to_run, to_compile;
    double seconds;
} Estimate;

// Adds the work that the queue holds for the search's kind of device.
bool estimate_run(Search *search, const ProblemQueue *queue, Estimate *estimate, Error *error);

#endif
