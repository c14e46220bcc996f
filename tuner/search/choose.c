#include "search/choose.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { CHALLENGERS_PER_PROVIDER = 3 };

static int compare_with_past(const void *key, const void *element) {
    const Candidate *candidate = key;
    const PastResult *past = element;
    int order = strcmp(candidate->provider->name, past->provider);
    return order ? order : strcmp(candidate->instance.name, past->instance);
}

// Memory may have been short only because something else was using it.
static bool is_fresh(const Candidate *candidate) {
    const PastResult *past = candidate->past;
    return past && equal(past->fingerprint, candidate->instance.fingerprint) &&
           past->status != STATUS_NO_MEMORY;
}

static bool has_fresh_time(const Candidate *candidate) {
    return is_fresh(candidate) && candidate->past->status == STATUS_OK;
}

static bool is_ranked(const PastResult *past) {
    return past && past->place && (past->status == STATUS_OK || past->status == STATUS_NO_MEMORY);
}

// If the leaders have got slower, the winner is among those whose stored times come next.
static bool is_challenger(const Candidates *candidates, const Candidate *candidate) {
    if (!has_fresh_time(candidate))
        return false;
    int ahead = 0;
    FOR_EACH_CANDIDATE (other, candidates)
        if (other->provider == candidate->provider && has_fresh_time(other) &&
            other->past->time_us < candidate->past->time_us && ++ahead == CHALLENGERS_PER_PROVIDER)
            return false;
    return true;
}

bool choose_candidates(Candidates *candidates, const History *history, bool retune) {
    bool has_winner = false, has_work = false;
    for (size_t i = 0; i < history->count; i++)
        has_winner |= is_ranked(&history->results[i]);
    FOR_EACH_CANDIDATE (candidate, candidates) {
        if (history->count)
            candidate->past = bsearch(candidate, history->results, history->count,
                                      sizeof *history->results, compare_with_past);
        bool owed = candidate->past && candidate->past->owed_final;
        candidate->chosen =
            candidate->wanted && (retune || !has_winner || owed || !is_fresh(candidate));
        has_work |= candidate->chosen;
    }
    if (!has_work)
        return false;
    FOR_EACH_CANDIDATE (candidate, candidates) {
        const PastResult *past = candidate->past;
        candidate->seeded = candidate->instance.is_default || (is_ranked(past) && past->place == 1);
        candidate->chosen |= candidate->seeded || is_ranked(past) || (past && past->owed_final) ||
                             is_challenger(candidates, candidate);
    }
    return true;
}

static bool led_its_provider(const History *history, const PastResult *past) {
    for (size_t i = 0; is_ranked(past) && i < history->count; i++) {
        const PastResult *other = &history->results[i];
        if (is_ranked(other) && other->place < past->place &&
            equal(other->provider, past->provider))
            return false;
    }
    return is_ranked(past) || past->owed_final;
}

void find_absent_leaders(const Candidates *candidates, const History *history, Trial *trial) {
    for (size_t i = 0; i < history->count; i++) {
        const PastResult *past = &history->results[i];
        bool absent = led_its_provider(history, past);
        for (size_t j = 0; absent && j < candidates->count; j++)
            absent = candidates->items[j].past != past;
        if (absent)
            *APPEND(trial->owed_finals, trial->owed_count) = past;
    }
}
