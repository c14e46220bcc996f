#include "search/due.h"

#include "base/memory.h"
#include "search/build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CHALLENGERS_PER_PROVIDER = 3 };

static int compare_with_past(const void *key, const void *element) {
    const Candidate *candidate = key;
    const PastResult *past = element;
    int order = strcmp(candidate->provider->name, past->provider);
    return order ? order : strcmp(candidate->instance.name, past->instance);
}

static bool was_left_to_try_all(const PastResult *past) {
    return past->status == STATUS_UNSUPPORTED && past->detail &&
           ends_with(past->detail, left_to_try_all);
}

// A pass under a wider tolerance, or a failure under a narrower one, says nothing about this one.
static bool past_applies(const Candidate *candidate, const SearchSettings *settings) {
    const PastResult *past = candidate->past;
    double tolerance = fmax(1, settings->tolerance);
    return past && equal(past->fingerprint, candidate->instance.fingerprint) &&
           !(past->status == STATUS_OK && past->tolerance > tolerance) &&
           !(past->status == STATUS_WRONG && past->tolerance < tolerance) &&
           !(was_left_to_try_all(past) && !candidate->unlikely);
}

static bool has_fresh_time(const Candidate *candidate) {
    return candidate->past_applies && candidate->past->status == STATUS_OK && !candidate->barred;
}

static bool is_ranked(const PastResult *past) {
    return past && past->place && (past->status == STATUS_OK || past->status == STATUS_NO_MEMORY);
}

// Failures that may have been the machine's, and leaders that missed the last final.
static bool deserves_another_try(const PastResult *past, const SearchSettings *settings) {
    const char *detail = past->detail ? past->detail : "";
    return past->status == STATUS_NO_MEMORY || past->owed_final ||
           (past->status == STATUS_TIMEOUT && settings->timeout_seconds > past->timeout_seconds) ||
           (past->status == STATUS_COMPILE_ERROR && compiler_broke_down(detail)) ||
           (past->status == STATUS_CRASHED && was_killed_from_outside(detail));
}

static bool ranked_under_another_load(const PastResult *past, const SearchSettings *settings) {
    return is_ranked(past) && !equal(past->load, load_name(settings));
}

static bool is_to_be_retuned(const PastResult *past, const SearchSettings *settings) {
    if (settings->resumes && equal(past->tag, settings->tag))
        return false;
    return settings->retune == RETUNE_ALL ||
           (settings->retune == RETUNE_FINALISTS && is_ranked(past));
}

static bool is_due(const Candidate *candidate, const SearchSettings *settings, bool has_winner) {
    const PastResult *past = candidate->past;
    return !candidate->past_applies || candidate->nominated ||
           deserves_another_try(past, settings) || is_to_be_retuned(past, settings) ||
           ranked_under_another_load(past, settings) || (!has_winner && has_fresh_time(candidate));
}

// A `wrong` holds until the code changes, so it is stored again without a launch that might pass.
static bool is_held_wrong(const Candidate *candidate) {
    return candidate->past_applies && candidate->past->status == STATUS_WRONG;
}

static bool may_be_chosen(const Candidate *candidate) {
    return !candidate->barred || is_held_wrong(candidate);
}

// What `--try all` has run stays in the search, whatever the guesses say.
static void recall_past(Candidate *candidate, const History *history,
                        const SearchSettings *settings) {
    if (history->count)
        candidate->past = bsearch(candidate, history->results, history->count,
                                  sizeof *history->results, compare_with_past);
    const PastResult *past = candidate->past;
    if (candidate->unlikely && past && !was_left_to_try_all(past) &&
        (is_ranked(past) || equal(past->fingerprint, candidate->instance.fingerprint))) {
        free(candidate->detail);
        candidate->detail = NULL;
        candidate->status = STATUS_OK;
        candidate->unlikely = false;
    }
    candidate->past_applies = past_applies(candidate, settings);
}

// Adds the provider's fastest few that are not yet chosen. False if it has none.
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
    return leader && leader->past_applies && !leader->barred;
}

// A provider's candidates are consecutive.
static bool is_first_of_provider(const Candidates *candidates, const Candidate *candidate) {
    return candidate == candidates->items || candidate[-1].provider != candidate->provider;
}

static void choose_rivals(Candidates *candidates, const SearchSettings *settings) {
    FOR_EACH_CANDIDATE (candidate, candidates) {
        const PastResult *past = candidate->past;
        bool was_finalist = is_ranked(past);
        bool known_to_fail = candidate->past_applies && !has_fresh_time(candidate);
        bool is_retimed = candidate->past_applies && (settings->retune == RETUNE_FINALISTS ||
                                                      ranked_under_another_load(past, settings));
        candidate->prequalified = candidate->instance.is_default || candidate->nominated ||
                                  (was_finalist && (past->place == 1 || is_retimed));
        candidate->chosen |= was_finalist || (past && past->owed_final) ||
                             (candidate->prequalified && !known_to_fail);
        candidate->chosen &= may_be_chosen(candidate);
        if (candidate->chosen && is_held_wrong(candidate))
            candidate_fail(candidate, STATUS_WRONG, past->detail ? past->detail : "");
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
    bool has_winner = false, has_stand_in = false, has_work = false;
    FOR_EACH_CANDIDATE (candidate, candidates) {
        recall_past(candidate, history, settings);
        has_winner |= is_ranked(candidate->past);
        has_stand_in |= has_fresh_time(candidate);
    }
    FOR_EACH_CANDIDATE (candidate, candidates) {
        candidate->chosen = candidate->wanted && may_be_chosen(candidate) &&
                            is_due(candidate, settings, has_winner);
        has_work |=
            candidate->chosen || (candidate->barred && is_ranked(candidate->past) && has_stand_in);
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
