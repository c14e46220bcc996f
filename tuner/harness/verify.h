// Poisons memory before a launch, and judges what the launch left in it.
#ifndef GFXTUNE_HARNESS_VERIFY_H
#define GFXTUNE_HARNESS_VERIFY_H

#include "harness/harness.h"

bool poison_outputs(const Harness *harness, int set, Error *error);
bool poison_workspace(const Harness *harness, int64_t bytes, Error *error);
bool record_checksums(Harness *harness, Error *error);

// Sets the outcome's max_error and, if something is amiss, its status and detail. An output that
// is right is poison again afterwards.
bool verify_set(const Harness *harness, int set, int64_t workspace_bytes, Outcome *outcome,
                Error *error);

// The same in parts, for launches on the first set that follow one another with no wait.
bool clear_findings(const Harness *harness, int launches, Error *error);
bool scan_launch(const Harness *harness, int launch, int64_t workspace_bytes, Error *error);
// Fills in all but the times, for the screening's `count` launches.
bool judge_launches(const Harness *harness, Screening *screening, Error *error);

#endif
