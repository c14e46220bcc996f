// Times instances. What an instance does wrong is in the outcome: these fail only when the machine
// does.
#ifndef GFXTUNE_HARNESS_TIMING_H
#define GFXTUNE_HARNESS_TIMING_H

#include "harness/harness.h"

// One timed sample. With `recheck`, the last launch's output is compared too.
bool harness_sample(Harness *harness, const Subject *subject, bool recheck, Outcome *outcome,
                    Error *error);
// Queues `samples` samples of `conditions.launches` launches each, back to back as a server would,
// with no eviction of the caches, no clock and no wait.
bool harness_enqueue(Harness *harness, const Subject *subject, int samples, Outcome *outcome,
                     Error *error);
// Whether samples that follow each other find the caches as cold as they are meant to be.
bool harness_needs_no_eviction(const Harness *harness);
// Times so many samples together, after one that is not timed. Unlike a lone sample, they pay for
// writing their outputs back from the cache.
bool harness_time_unbroken(Harness *harness, const Subject *subject, int samples, Outcome *outcome,
                           Error *error);

#endif
