// Walks through a covering sample of kernel instances, for programs whose arguments are
//
//   ARCH GLOBS COUNT PROBLEM...
//
// On each problem, COUNT instances are taken from each family that matches one of the GLOBS, which
// commas separate. Each adds the most pairs of parameter values that no earlier one had. COUNT may
// also be `pairs`, to go on until none is left, or `all`. $SAMPLE_KERNELS names a folder of
// families to take instead of the built-in ones. A problem written as GLOB@PROBLEM is given only to
// the instances that also match that glob.
#ifndef GFXTUNE_TESTS_SAMPLE_H
#define GFXTUNE_TESTS_SAMPLE_H

#include "harness/harness.h"

typedef struct {
    Subject subject;
    Problem problem;
    Strings globs;
    size_t wanted;
    bool stops_when_covered;
    uint64_t seed;
    bool *covered; // by a pair's hash
    const Instance *instances;
    size_t *chosen, chosen_count;
} Sample;

// A typical device of the arch. $SIMULATE_CUS gives it another number of CUs.
bool sample_device(const char *arch, Device *device, Error *error);
bool sample_open(Sample *sample, ProviderContext context, const char *globs, const char *count,
                 Error *error);
// Chooses for a problem. It is an error when no instance takes it.
bool sample_choose(Sample *sample, const char *problem, Error *error);
// The i'th choice.
const Subject *sample_subject(Sample *sample, size_t i);

#endif
