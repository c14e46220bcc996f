#include "search/nominees.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

// Beside those that were in one of the finals.
enum { NOMINATED_BY_TIME = 6 };

typedef struct {
    char *entry;
    const char *problem;
    History history;
} Sharer;

// An instance that is right on every problem of an entry.
typedef struct {
    const char *name;
    double total_us;
    size_t finals; // that it is in
} Contender;

typedef struct {
    Contender *items;
    size_t count;
} Contenders;

static int compare_results(const void *left, const void *right) {
    const PastResult *a = left, *b = right;
    int order = strcmp(a->provider, b->provider);
    return order ? order : strcmp(a->instance, b->instance);
}

// NULL unless it passed.
static const PastResult *result_of(const Sharer *sharer, const PastResult *like) {
    const History *history = &sharer->history;
    const PastResult *found = history->count ? bsearch(like, history->results, history->count,
                                                       sizeof *like, compare_results)
                                             : NULL;
    return found && found->status == STATUS_OK ? found : NULL;
}

static Contenders find_contenders(const Sharer *sharers, size_t count, const Provider *provider) {
    Contenders contenders = {0};
    for (size_t i = 0; i < sharers->history.count; i++) {
        const PastResult *first = &sharers->history.results[i], *result = NULL;
        Contender contender = {first->instance};
        size_t passed = 0;
        for (; passed < count && (result = result_of(&sharers[passed], first)); passed++) {
            contender.total_us += result->time_us;
            contender.finals += result->place > 0;
        }
        if (passed == count && equal(first->provider, provider->name))
            *APPEND(contenders.items, contenders.count) = contender;
    }
    return contenders;
}

static bool leader_is_in_every_final(const Sharer *sharer, size_t count,
                                     const Contenders *contenders, const Provider *provider) {
    const Contender *leader = NULL;
    int best_place = INT32_MAX;
    for (size_t i = 0; i < contenders->count; i++) {
        PastResult like = {(char *)provider->name, (char *)contenders->items[i].name};
        const PastResult *result = result_of(sharer, &like);
        if (result && result->place && result->place < best_place) {
            best_place = result->place;
            leader = &contenders->items[i];
        }
    }
    return !leader || leader->finals == count;
}

static int compare_totals(const void *left, const void *right) {
    const Contender *a = left, *b = right;
    return (a->total_us > b->total_us) - (a->total_us < b->total_us);
}

static void nominate(Nominees *nominees, const Sharer *sharers, size_t count,
                     const Provider *provider) {
    Contenders contenders = find_contenders(sharers, count, provider);
    bool is_settled = true;
    for (size_t i = 0; i < count; i++)
        is_settled &= leader_is_in_every_final(&sharers[i], count, &contenders, provider);
    if (!is_settled && contenders.count)
        qsort(contenders.items, contenders.count, sizeof(Contender), compare_totals);
    for (size_t i = 0, by_time = 0; !is_settled && i < contenders.count; i++) {
        if (!contenders.items[i].finals && by_time++ >= NOMINATED_BY_TIME)
            continue;
        for (size_t j = 0; j < count; j++)
            *APPEND(nominees->items, nominees->count) =
                (Nominee){sharers[j].problem, provider, duplicate(contenders.items[i].name)};
    }
    free(contenders.items);
}

static bool has_passed_any(const History *history, const Provider *provider) {
    for (size_t i = 0; i < history->count; i++)
        if (history->results[i].status == STATUS_OK &&
            equal(history->results[i].provider, provider->name))
            return true;
    return false;
}

// A problem that the provider cannot run has no say.
static bool nominate_for_entry(Nominees *nominees, Store *store, const Provider *provider,
                               const Sharer *listed, size_t listed_count, Error *error) {
    Sharer *sharers = allocate(listed_count, sizeof *sharers);
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < listed_count; i++) {
        sharers[count] = listed[i];
        ok = store_history(store, listed[i].problem, &sharers[count].history, error);
        if (has_passed_any(&sharers[count].history, provider))
            count++;
        else
            history_free(&sharers[count].history);
    }
    if (ok && count > 1)
        nominate(nominees, sharers, count, provider);
    for (size_t i = 0; i < count; i++)
        history_free(&sharers[i].history);
    free(sharers);
    return ok;
}

static int compare_entries(const void *left, const void *right) {
    return strcmp(((const Sharer *)left)->entry, ((const Sharer *)right)->entry);
}

bool nominees_find(Nominees *nominees, Store *store, const Provider *provider,
                   const char *const *problems, size_t problem_count, Error *error) {
    Sharer *sharers = allocate(problem_count, sizeof *sharers);
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; ok && provider->table_entry && i < problem_count; i++) {
        Problem problem;
        ok = problem_parse(&problem, problems[i], error);
        sharers[count] = (Sharer){ok ? provider->table_entry(&problem) : NULL, problems[i]};
        count += sharers[count].entry != NULL;
    }
    qsort(sharers, count, sizeof *sharers, compare_entries);
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && equal(sharers[end].entry, sharers[first].entry))
            end++;
        ok = nominate_for_entry(nominees, store, provider, sharers + first, end - first, error);
    }
    for (size_t i = 0; i < count; i++)
        free(sharers[i].entry);
    free(sharers);
    return ok;
}

void nominees_mark(const Nominees *nominees, const char *problem, Candidates *candidates) {
    for (size_t i = 0; nominees && i < nominees->count; i++) {
        const Nominee *nominee = &nominees->items[i];
        if (!equal(nominee->problem, problem))
            continue;
        FOR_EACH_CANDIDATE (candidate, candidates)
            candidate->nominated |= candidate->provider == nominee->provider &&
                                    equal(candidate->instance.name, nominee->instance);
    }
}

void nominees_free(Nominees *nominees) {
    for (size_t i = 0; i < nominees->count; i++)
        free(nominees->items[i].instance);
    free(nominees->items);
    *nominees = (Nominees){0};
}
