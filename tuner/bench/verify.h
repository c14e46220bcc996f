// Poisons memory before a launch, and judges what the launch left in it.
#ifndef GFXTUNE_BENCH_VERIFY_H
#define GFXTUNE_BENCH_VERIFY_H

#include "bench/bench.h"

bool poison_outputs(const Bench *bench, int set, Error *error);
bool poison_workspace(const Bench *bench, int64_t bytes, Error *error);
bool record_checksums(Bench *bench, Error *error);

// Sets the outcome's max_error and, if something is amiss, its status and detail. An output that
// is right is poison again afterwards.
bool verify_set(const Bench *bench, int set, int64_t workspace_bytes, Outcome *outcome,
                Error *error);

// The same in parts, for launches on the first set that follow one another with no wait.
bool clear_findings(const Bench *bench, int launches, Error *error);
bool scan_launch(const Bench *bench, int launch, int64_t workspace_bytes, Error *error);
// Fills in all but the times, for the screening's `count` launches.
bool judge_launches(const Bench *bench, Screening *screening, Error *error);

#endif
