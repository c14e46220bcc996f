#include "search/race.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>

enum { FINALISTS_PER_PROVIDER = 3 };

// How far behind its provider's leader a candidate may be and go on to the next round.
static const double margins[] = {1.25, 1.12, 1.07, 1.04, 1.03};
// A lone launch is timed with about this much of the runtime's own delay.
static const double launch_jitter_us = 2;
static const double runner_up_margin = 1.10;
static const double final_budget_us = 250e3;

typedef struct {
    double time_us, integer_us;
    size_t count;
} Lead;

static Lead lead_of(const Candidates *candidates, const Provider *provider) {
    Lead lead = {INFINITY, INFINITY, 0};
    FOR_EACH_CANDIDATE (candidate, candidates) {
        if (candidate->provider == provider && candidate_is_live(candidate) && candidate->in_race) {
            lead.time_us = fmin(lead.time_us, candidate_time(candidate));
            lead.integer_us = fmin(lead.integer_us, candidate->integer_us);
            lead.count++;
        }
    }
    return lead;
}

// Noise only ever slows a launch, so a candidate is judged by its best showing.
static bool could_win(const Candidate *candidate, const Lead *lead, size_t round) {
    if (round > 0)
        return candidate->samples.us[0] <= lead->time_us * margins[round];
    return candidate->first_us <= lead->time_us * margins[0] + launch_jitter_us ||
           candidate->integer_us <= lead->integer_us * margins[1];
}

static bool race_provider(Candidates *candidates, const Provider *provider, const Sampler *sampler,
                          Error *error) {
    for (size_t round = 0; round < COUNT_OF(margins); round++) {
        Lead lead = lead_of(candidates, provider);
        FOR_EACH_CANDIDATE (candidate, candidates)
            if (candidate->provider == provider && !could_win(candidate, &lead, round))
                candidate->in_race = false;
        if (round > 0 && lead_of(candidates, provider).count <= FINALISTS_PER_PROVIDER)
            return true;
        FOR_EACH_CANDIDATE (candidate, candidates)
            if (candidate->provider == provider && candidate_is_live(candidate) &&
                candidate->in_race && !sampler->take(sampler->context, candidate, false, error))
                return false;
    }
    return true;
}

static void enter_all(Candidates *candidates) {
    FOR_EACH_CANDIDATE (candidate, candidates)
        candidate->in_race = candidate_is_live(candidate);
}

bool race(Candidates *candidates, const Sampler *sampler, Error *error) {
    enter_all(candidates);
    const Provider *raced = NULL; // a provider's candidates stand together
    FOR_EACH_CANDIDATE (candidate, candidates) {
        if (candidate->provider == raced)
            continue;
        raced = candidate->provider;
        if (lead_of(candidates, raced).count > 1 &&
            !race_provider(candidates, raced, sampler, error))
            return false;
    }
    return true;
}

bool sample_fully(Candidates *candidates, const Sampler *sampler, Error *error) {
    enter_all(candidates);
    for (int round = 0; round < MOST_SAMPLES; round++)
        FOR_EACH_CANDIDATE (candidate, candidates)
            if (candidate_is_live(candidate) && candidate->samples.count < MOST_SAMPLES &&
                !sampler->take(sampler->context, candidate, false, error))
                return false;
    return true;
}

static int compare_times(const void *left, const void *right) {
    const Candidate *a = *(Candidate *const *)left, *b = *(Candidate *const *)right;
    double a_us = candidate_time(a), b_us = candidate_time(b);
    return a_us != b_us ? (a_us > b_us) - (a_us < b_us) : (a > b) - (a < b);
}

// Fills `finalists`, which has room for every candidate, and gives their number.
static size_t choose_finalists(Candidates *candidates, Candidate **finalists) {
    size_t live = 0, count = 0;
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (candidate_is_live(candidate))
            finalists[live++] = candidate;
    qsort((void *)finalists, live, sizeof *finalists, compare_times);
    for (size_t i = 0; i < live; i++) {
        Candidate *candidate = finalists[i];
        int ahead = 0;
        for (size_t j = 0; j < count; j++)
            ahead += finalists[j]->provider == candidate->provider;
        bool close = candidate_time(candidate) <= runner_up_margin * candidate_time(finalists[0]);
        if (candidate->seeded || ahead == 0 || (ahead < FINALISTS_PER_PROVIDER && close))
            finalists[count++] = candidate;
    }
    return count;
}

// Long kernels are steady, and need fewer.
static int final_rounds(Candidate *const *finalists, size_t count, int launches) {
    double round_us = 0;
    for (size_t i = 0; i < count; i++)
        round_us += candidate_time(finalists[i]) * launches;
    if (count == 1 && round_us > 20 * final_budget_us)
        return 1;
    int least = round_us > 2 * final_budget_us ? 3 : 5;
    return (int)fmax(least, fmin(MOST_SAMPLES, ceil(final_budget_us / round_us)));
}

static bool run_final(Candidate **finalists, size_t count, const Sampler *sampler, Error *error) {
    int rounds = final_rounds(finalists, count, sampler->launches);
    // The samples that chose a finalist are the lucky ones.
    for (size_t i = 0; i < count; i++)
        finalists[i]->samples = (Samples){0};
    for (int round = 0; round < rounds; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            Candidate *finalist = finalists[(turn + (size_t)round) % count];
            if (candidate_is_live(finalist) &&
                !sampler->take(sampler->context, finalist, round == rounds - 1, error))
                return false;
        }
    }
    return true;
}

bool hold_final(Candidates *candidates, const Sampler *sampler, Error *error) {
    Candidate **finalists = (Candidate **)allocate(candidates->count, sizeof *finalists);
    size_t count = 0;
    bool ok = true;
    // When a finalist fails, the next best takes its place in a new final.
    for (bool settled = false; ok && !settled;) {
        count = choose_finalists(candidates, finalists);
        ok = count == 0 || run_final(finalists, count, sampler, error);
        settled = true;
        for (size_t i = 0; i < count; i++)
            settled &= candidate_is_live(finalists[i]);
    }
    qsort((void *)finalists, count, sizeof *finalists, compare_times);
    for (size_t i = 0; ok && i < count; i++)
        finalists[i]->place = (int)i + 1;
    free((void *)finalists);
    return ok;
}
