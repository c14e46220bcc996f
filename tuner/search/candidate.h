// An instance on its way through the search of one problem.
#ifndef GFXTUNE_SEARCH_CANDIDATE_H
#define GFXTUNE_SEARCH_CANDIDATE_H

#include "db/store.h"
#include "provider/provider.h"
#include "search/samples.h"

typedef struct {
    const Provider *provider;
    Instance instance;
    const PastResult *past;
    bool past_applies; // it is of the same code, judged by a tolerance that still decides it
    bool wanted;       // by --providers and --instances
    bool unlikely;     // left to --try all
    bool barred;       // it has been both right and wrong on some problem of this device
    bool chosen;       // to be run now
    bool nominated;    // for a new final, by a problem with which it shares a table's entry
    bool prequalified; // it has a place in the final, however it does before
    bool suspected;    // a worker died under it, and no one was found to blame

    bool met_edge_values;
    bool erratic; // it is wrong now, and has been right on the same inputs
    Status status;
    char *detail;
    double max_error;
    double latest_us;            // from its last check or sample
    double integer_us, first_us; // its checks on integers and on the timed inputs
    int launches;                // in one of its samples
    int lead_in;                 // untimed samples ahead of each timed one, to keep the card busy
    int turns;                   // checks and samples so far
    Samples samples;
    Samples scores; // in the race: its times over the baseline's at the same moments
    double score_error;
    double final_us; // with the card's drift taken out; 0 outside the final
    int place;       // in the final; 0 when it was not there
} Candidate;

typedef struct {
    Candidate *items;
    size_t count;
} Candidates;

// Some of the candidates, in the order of their turns.
typedef struct {
    Candidate **items;
    size_t count;
} Subset;

#define FOR_EACH_CANDIDATE(name, list)                                                             \
    for (Candidate *name = (list)->items; name && name < (list)->items + (list)->count; name++)

static inline bool candidate_is_live(const Candidate *candidate) {
    return candidate->chosen && candidate->status == STATUS_OK;
}

// In one turn, the lead-in included.
static inline int candidate_launches(const Candidate *candidate) {
    return candidate->launches * (1 + candidate->lead_in);
}

// The best estimate so far.
double candidate_time(const Candidate *candidate);
void candidate_fail(Candidate *candidate, Status status, const char *detail);
// It borrows the candidate's strings.
Measurement candidate_measurement(const Candidate *candidate);
// NULL when there was no final.
Candidate *candidates_winner(const Candidates *candidates);
void candidates_free(Candidates *candidates);

// The live candidates. Free its items.
Subset subset_of_live(const Candidates *candidates);
// The run of one provider's candidates that starts at `first`. It borrows the items.
Subset subset_of_provider(const Subset *subset, size_t first);
void subset_drop_failed(Subset *subset);

#endif
