// The steps of a launch that checking and timing share.
#ifndef GFXTUNE_HARNESS_SUBJECT_H
#define GFXTUNE_HARNESS_SUBJECT_H

#include "harness/harness.h"

// Starts the outcome, which says whether the instance can run. Fails only when the machine does.
bool subject_prepare(Harness *harness, const Subject *subject, Outcome *outcome, Error *error);
// It is due whenever the inputs or the workspace may have changed. All sets hold the same inputs.
bool subject_stage(const Harness *harness, const Subject *subject, Error *error);
bool subject_enqueue(const Harness *harness, const Subject *subject, void *const *pointers,
                     Error *error);
bool start_timing(const Harness *harness, int clock, bool is_graph, Error *error);
// A graph holds addresses, so none outlives a move of the buffers.
void forget_recordings(Harness *harness);

// False if the machine is to blame, and not the instance.
bool blame_preparing(Outcome *outcome, const Error *cause);
// A call that fails and leaves the device well was refused; anything else is a crash.
void blame_launch(const Harness *harness, Outcome *outcome, const Error *cause);

#endif
