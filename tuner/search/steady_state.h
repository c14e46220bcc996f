// Brings a card to the state in which it runs one problem without pause, for `--load sustained`.
#ifndef GFXTUNE_SEARCH_STEADY_STATE_H
#define GFXTUNE_SEARCH_STEADY_STATE_H

#include "search/sampler.h"

enum { REMEMBERED_RATES = 32 };

// The work of one launch, or of one second. Rates are compared only within a variant: the same
// operation, types and epilogue.
typedef struct {
    Digest variant;
    double flops, bytes;
} Work;

// What a whole second showed: its mean over its plateau, for a problem of so many FLOP a byte.
typedef struct {
    double intensity, cost;
} Swing;

// What earlier problems have shown about one card. Starts zeroed.
typedef struct {
    Work harmless[REMEMBERED_RATES]; // rates that it sustained without slowing
    size_t count;
    Swing swings[REMEMBERED_RATES];
    size_t swing_count;
    double recovered_at; // on clock_seconds: when its clocks are back up after the last warming
} PowerHistory;

typedef struct {
    Work launch;
    int cu_count;
    PowerHistory *history;
    double peak_flops, peak_bytes; // a second, for the problem's type; 0 if not known
} SustainedLoad;

// Runs the candidate until the card slows, or until it is clear that the card will not.
bool warm_card(Candidate *candidate, const SustainedLoad *load, const Sampler *sampler,
               bool *at_power_limit, Error *error);
// Gives each finalist a lead-in, so that the card stays at its limit while they take turns.
void keep_card_busy(const Subset *finalists);
// Runs the winner alone, and scales every finalist's time by the change in the winner's. `full`
// always takes the longer measurement.
bool time_winner_alone(const Subset *ranking, const SustainedLoad *load, const Sampler *sampler,
                       bool at_power_limit, bool full, Error *error);

// A rough guess, for estimating the length of a run.
double likely_warming_seconds(double flops);

#endif
