// Compiles instances into the cache, with a worker on every core.
#ifndef GFXTUNE_SEARCH_BUILD_H
#define GFXTUNE_SEARCH_BUILD_H

#include "search/candidate.h"
#include "worker/worker.h"

// Builds the live candidates that need it. One that does not compile is failed, with the reason.
bool build_candidates(const WorkerSetup *setup, const char *problem, Candidates *candidates,
                      Error *error);

#endif
