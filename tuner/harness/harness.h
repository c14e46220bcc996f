// One problem on the device, on which checks.h verifies instances and timing.h times them. It knows
// no operation, backend or provider by name.
#ifndef GFXTUNE_HARNESS_HARNESS_H
#define GFXTUNE_HARNESS_HARNESS_H

#include "db/status.h"
#include "harness/buffers.h"
#include "harness/checker.h"
#include "provider/provider.h"

typedef struct {
    gfxtune_init init;
    int64_t seed;
    int launches; // in one sample
    bool cold;
    bool verify;
    bool as_server; // on a GPU only: with the delays of a process that has several streams
    // Take the liberties that a caller may: pointers no more aligned than promised, and C in place.
    bool awkward;
    double tolerance; // multiplies the allowance for rounding; anything below 1 counts as 1
} Conditions;

typedef struct {
    Status status;
    double time_us;   // of one launch
    double max_error; // NaN when the output was not compared
    bool tainted;     // the device or its memory can no longer be trusted
    char detail[DETAIL_SIZE];
} Outcome;

// Checks that were queued together, with one wait and one look at the inputs after them all.
typedef struct {
    int count; // it ends before an instance that cannot be prepared
    double times_us[CLOCK_COUNT], max_errors[CLOCK_COUNT];
    Outcome fault; // the first; with one, nothing here clears anyone
    int suspect;   // whose launch showed the fault, or -1 if it was in the inputs
} Screening;

// An instance of a provider's latest list.
typedef struct {
    const Provider *provider;
    void *state;
    size_t index;
    const Instance *instance;
} Subject;

typedef struct {
    const Instance *instance;
    void *graph;
} Recording;

typedef struct {
    Checker *checker;
    Problem problem;
    double bytes; // the problem's; counting routed ones between turns would let the card cool
    Buffers buffers;
    Conditions conditions;
    uint64_t checksums[MAX_TENSORS];
    int rounds, round;    // of edge values: how many there are, and whose reference is held
    int value_rounds;     // those after these change only the routing
    bool output_poisoned; // in the first set
    Recording *recordings;
    size_t recording_count;
} Harness;

// Close it whether or not this succeeds.
bool harness_open(Harness *harness, Checker *checker, const Problem *problem, Error *error);
void harness_close(Harness *harness);

// Fills the inputs and computes the reference. May lower harness->conditions.launches.
bool harness_load(Harness *harness, const Conditions *conditions, Error *error);
// Of the inputs as they now stand in the first set.
bool harness_compute_reference(Harness *harness, Error *error);

// Runs the instance once, and writes each tensor to FOLDER/NAME.npy.
bool harness_dump(Harness *harness, const Subject *subject, const char *folder, Error *error);

#endif
