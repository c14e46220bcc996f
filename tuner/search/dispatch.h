// Takes many problems through their stages at once: while each device measures one, the calling
// thread compiles for those that follow and stores those that are done.
#ifndef GFXTUNE_SEARCH_DISPATCH_H
#define GFXTUNE_SEARCH_DISPATCH_H

#include "search/job.h"

typedef struct {
    const char *problem;
    double weight; // its share of the time, for the progress bar
} Task;

typedef struct {
    const Task *tasks; // in the order in which they should start
    size_t count;
    bool dry;        // only find out what there is to do
    double deadline; // on clock_seconds; later problems are treated as in a dry run. 0 for none
    // Called on the calling thread, once the job is stored.
    bool (*finished)(void *context, size_t task, Job *job, Error *error);
    void *context;
} Agenda;

// The problems that were measured are stored, however the run ends.
bool pipeline_run(Search *search, const Agenda *agenda, Error *error);

#endif
