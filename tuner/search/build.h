// Compiles instances into the cache, on a pool of workers. Problems that share code share a build.
#ifndef GFXTUNE_SEARCH_BUILD_H
#define GFXTUNE_SEARCH_BUILD_H

#include "search/candidate.h"
#include "worker/worker.h"

typedef struct Builders Builders;
typedef struct Build Build;

// What one problem is waiting for. Starts zeroed.
typedef struct {
    struct {
        const Build *build;
        size_t candidate;
    } *items;
    size_t count, finished;
    size_t first_asked; // the instances that no earlier order had
} BuildOrder;

// The same for problems that share compiled code. Sizes are run-time arguments, and do not count.
Digest variant_of(const Problem *problem);
// Whether a stored compile error says more about the machine at that time than about the source.
bool compiler_broke_down(const char *detail);

// Workers start only when there is work for them. With none, orders are only counted.
Builders *builders_open(const WorkerSetup *setup, size_t count);
void builders_close(Builders *builders);

// Queues what the live candidates need, and what checking them needs.
void builders_order(Builders *builders, const char *problem, const Candidates *candidates,
                    BuildOrder *order);
// Keeps the workers busy for a moment, or until `wake` can be read. It may be -1.
bool builders_work(Builders *builders, int wake, bool may_wait, Error *error);
// Whether the order is complete. A candidate that did not compile is failed, with the reason.
bool builders_deliver(BuildOrder *order, Candidates *candidates);
void build_order_free(BuildOrder *order);

#endif
