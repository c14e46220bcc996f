// Launches instances and judges their answers. What an instance does wrong is in the outcome: these
// fail only when the machine does.
#ifndef GFXTUNE_HARNESS_CHECKS_H
#define GFXTUNE_HARNESS_CHECKS_H

#include "harness/harness.h"

// One launch on a poisoned output and workspace, compared with the reference. On edge values it is
// several launches, and the outcome has no error and no useful time.
bool harness_check(Harness *harness, const Subject *subject, Outcome *outcome, Error *error);
// Up to CLOCK_COUNT checks, and none on edge values. This also fails if an instance is refused or
// crashes.
bool harness_screen(Harness *harness, const Subject *subjects, int count, Screening *screening,
                    Error *error);

#endif
