#include "search/candidate.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

double candidate_time(const Candidate *candidate) {
    if (candidate->final_us > 0)
        return candidate->final_us;
    return candidate->samples.count ? samples_median(&candidate->samples) : candidate->first_us;
}

void candidate_fail(Candidate *candidate, Status status, const char *detail) {
    free(candidate->detail);
    candidate->detail = duplicate(detail);
    candidate->status = status;
    candidate->place = 0;
}

Measurement candidate_measurement(const Candidate *candidate) {
    bool timed = candidate->status == STATUS_OK;
    int samples = candidate->samples.count ? candidate->samples.count : 1;
    return (Measurement){.provider = candidate->provider->name,
                         .instance = candidate->instance.name,
                         .fingerprint = candidate->instance.fingerprint,
                         .detail = candidate->detail,
                         .status = candidate->status,
                         .time_us = timed ? candidate_time(candidate) : NAN,
                         .spread = timed ? samples_spread(&candidate->samples) : NAN,
                         .max_error = candidate->max_error,
                         .samples = timed ? samples : 0,
                         .workspace_bytes = candidate->instance.workspace_bytes,
                         .place = candidate->place,
                         .is_default = candidate->instance.is_default,
                         .erratic = candidate->erratic};
}

Candidate *candidates_winner(const Candidates *candidates) {
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (candidate->place == 1)
            return candidate;
    return NULL;
}

void candidates_free(Candidates *candidates) {
    FOR_EACH_CANDIDATE (candidate, candidates)
        free(candidate->detail);
    free(candidates->items);
    *candidates = (Candidates){0};
}

Subset subset_of_live(const Candidates *candidates) {
    Subset subset = {(Candidate **)allocate(candidates->count, sizeof(Candidate *)), 0};
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (candidate_is_live(candidate))
            subset.items[subset.count++] = candidate;
    return subset;
}

Subset subset_of_provider(const Subset *subset, size_t first) {
    Subset run = {subset->items + first, 0};
    while (first + run.count < subset->count &&
           run.items[run.count]->provider == run.items[0]->provider)
        run.count++;
    return run;
}

void subset_drop_failed(Subset *subset) {
    size_t kept = 0;
    for (size_t i = 0; i < subset->count; i++)
        if (candidate_is_live(subset->items[i]))
            subset->items[kept++] = subset->items[i];
    subset->count = kept;
}
