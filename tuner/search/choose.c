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

static bool is_fresh(const Candidate *candidate) {
    return candidate->past && equal(candidate->past->fingerprint, candidate->instance.fingerprint);
}

static bool has_fresh_time(const Candidate *candidate) {
    return is_fresh(candidate) && candidate->past->status == STATUS_OK;
}

static bool is_ranked(const PastResult *past) {
    return past && past->place && (past->status == STATUS_OK || past->status == STATUS_NO_MEMORY);
}

// Memory may have been short only because something else was using it.
static bool deserves_another_try(const PastResult *past, const SearchSettings *settings) {
    return past->status == STATUS_NO_MEMORY || past->owed_final ||
           (past->status == STATUS_TIMEOUT && settings->timeout_seconds > past->timeout_seconds);
}

static bool is_to_be_retuned(const PastResult *past, const SearchSettings *settings) {
    if (settings->resumes && equal(past->tag, settings->tag))
        return false;
    return settings->retune == RETUNE_ALL ||
           (settings->retune == RETUNE_FINALISTS && is_ranked(past));
}

static bool is_due(const Candidate *candidate, const SearchSettings *settings, bool has_winner) {
    return !is_fresh(candidate) || deserves_another_try(candidate->past, settings) ||
           is_to_be_retuned(candidate->past, settings) ||
           (!has_winner && has_fresh_time(candidate));
}

// A finalist's time is from sustained launches and the others' are not, so those are compared
// only with each other.
static bool choose_challengers(Candidates *candidates, const Provider *provider) {
    for (int count = 0; count < CHALLENGERS_PER_PROVIDER; count++) {
        Candidate *next = NULL;
        FOR_EACH_CANDIDATE (candidate, candidates)
            if (candidate->provider == provider && !candidate->chosen &&
                has_fresh_time(candidate) &&
                (!next || candidate->past->time_us < next->past->time_us))
                next = candidate;
        if (!next)
            return count > 0;
        next->chosen = true;
    }
    return true;
}

static bool has_fresh_leader(const Candidates *candidates, const Provider *provider) {
    const Candidate *leader = NULL;
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (candidate->provider == provider && is_ranked(candidate->past) &&
            (!leader || candidate->past->place < leader->past->place))
            leader = candidate;
    return leader && is_fresh(leader);
}

// A provider's candidates stand together.
static bool is_first_of_provider(const Candidates *candidates, const Candidate *candidate) {
    return candidate == candidates->items || candidate[-1].provider != candidate->provider;
}

static void choose_rivals(Candidates *candidates, const SearchSettings *settings) {
    FOR_EACH_CANDIDATE (candidate, candidates) {
        const PastResult *past = candidate->past;
        bool was_finalist = is_ranked(past);
        bool known_to_fail = is_fresh(candidate) && !has_fresh_time(candidate);
        bool is_retimed = settings->retune == RETUNE_FINALISTS && is_fresh(candidate);
        candidate->prequalified =
            candidate->instance.is_default || (was_finalist && (past->place == 1 || is_retimed));
        candidate->chosen |= was_finalist || (past && past->owed_final) ||
                             (candidate->prequalified && !known_to_fail);
    }
    // A leader that has changed may have got slower than those whose times come next.
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (is_first_of_provider(candidates, candidate) &&
            !has_fresh_leader(candidates, candidate->provider))
            choose_challengers(candidates, candidate->provider);
}

// Its provider is here, and no longer offers it.
static bool is_retired(const Candidates *candidates, const PastResult *past) {
    bool provider_is_wanted = false;
    FOR_EACH_CANDIDATE (candidate, candidates) {
        if (candidate->past == past)
            return false;
        provider_is_wanted |= candidate->wanted && equal(candidate->provider->name, past->provider);
    }
    return provider_is_wanted;
}

bool choose_candidates(Candidates *candidates, const History *history,
                       const SearchSettings *settings) {
    bool has_winner = false, has_work = false;
    FOR_EACH_CANDIDATE (candidate, candidates) {
        if (history->count)
            candidate->past = bsearch(candidate, history->results, history->count,
                                      sizeof *history->results, compare_with_past);
        has_winner |= is_ranked(candidate->past);
    }
    FOR_EACH_CANDIDATE (candidate, candidates) {
        candidate->chosen = candidate->wanted && is_due(candidate, settings, has_winner);
        has_work |= candidate->chosen;
    }
    for (size_t i = 0; i < history->count; i++)
        has_work |= has_winner && history->results[i].place == 1 &&
                    is_retired(candidates, &history->results[i]);
    if (has_work)
        choose_rivals(candidates, settings);
    return has_work;
}

static bool lacks_a_finalist(const Candidates *candidates, const Provider *provider) {
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (candidate->provider == provider &&
            (candidate->place || candidate->status == STATUS_NO_MEMORY))
            return false;
    return true;
}

bool choose_substitutes(Candidates *candidates) {
    bool found = false;
    FOR_EACH_CANDIDATE (candidate, candidates)
        if (is_first_of_provider(candidates, candidate) &&
            lacks_a_finalist(candidates, candidate->provider))
            found |= choose_challengers(candidates, candidate->provider);
    return found;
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
