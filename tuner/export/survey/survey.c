#include "export/survey/survey.h"

#include "base/memory.h"
#include "base/progress.h"
#include "compiler/source.h"
#include "export/survey/signature.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A card at its power limit is up to this much slower in a final than in the race before it.
static const double most_final_slowdown = 1.12;

static bool read_families(Survey *survey, const ExportRequest *request, const Winner *winner,
                          Error *error) {
    bool ok = family_lists_add(&survey->families, NULL, true, error);
    const Strings *given = &request->limits.kernel_folders;
    for (size_t i = 0; ok && i < given->count; i++)
        ok = family_lists_add(&survey->families, given->items[i], true, error);
    Strings recorded = {0};
    ok = ok && store_kernel_folders(request->store, winner, &recorded, error);
    for (size_t i = 0; ok && i < recorded.count; i++)
        ok = family_lists_add(&survey->families, recorded.items[i], false, error);
    strings_free(&recorded);
    return ok;
}

// `*kernel_of` maps the database's numbers to kernels.
static bool read_kernels(Survey *survey, Store *store, const Winner *winner, size_t **kernel_of,
                         size_t *id_count, Error *error) {
    StoredInstance *stored = NULL;
    bool ok = store_instances(store, winner, &stored, &survey->kernel_count, error);
    survey->kernels = allocate(survey->kernel_count, sizeof *survey->kernels);
    for (size_t i = 0; i < survey->kernel_count; i++) {
        survey->kernels[i].stored = stored[i];
        kernel_resolve(&survey->kernels[i], &survey->families, &survey->device);
        while (*id_count <= (size_t)stored[i].id)
            *APPEND(*kernel_of, *id_count) = 0;
        (*kernel_of)[stored[i].id] = i;
    }
    free(stored);
    return ok;
}

static const char *provider_of(const Survey *survey, const Result *result) {
    return survey->kernels[result->kernel].stored.provider;
}

// Those who missed the final were behind their provider's finalists when timed alike, so their
// times are raised until they are behind them here too.
static void level_with_finalists(const Survey *survey, Tuned *tuned, const char *provider) {
    double sum_us = 0, finalists = 0, fastest_us = INFINITY;
    for (size_t i = 0; i < tuned->result_count; i++) {
        const Result *result = &tuned->results[i];
        if (!isfinite(result->cost_us) || !equal(provider_of(survey, result), provider))
            continue;
        if (result->timing.place && result->cost_us <= tuned->winner.time_us * most_final_slowdown)
            sum_us += result->cost_us, finalists++;
        else if (!result->timing.place)
            fastest_us = fmin(fastest_us, result->cost_us);
    }
    double floor_us = 1.001 * (finalists > 0 ? sum_us / finalists : tuned->winner.time_us);
    double factor = fmin(fmax(floor_us / fastest_us, 1), most_final_slowdown);
    for (Result *result = tuned->results; result < tuned->results + tuned->result_count; result++)
        if (!result->timing.place && equal(provider_of(survey, result), provider))
            result->cost_us = fmax(result->cost_us * factor, floor_us);
}

static bool read_results(const Survey *survey, const ExportRequest *request,
                         const size_t *kernel_of, size_t id_count, Tuned *tuned, Error *error) {
    Timings timings = {0};
    bool ok = store_timings(request->store, &tuned->winner, request->selection.providers, &timings,
                            error) &&
              store_count(request->store, tuned->winner.problem, request->selection.workload,
                          &tuned->count, error);
    tuned->results = allocate(timings.count, sizeof *tuned->results);
    Strings providers = {0};
    for (size_t i = 0; i < timings.count; i++) {
        const Timing *timing = &timings.items[i];
        if ((size_t)timing->instance >= id_count) // a run has added it since we began
            continue;
        Result *result = &tuned->results[tuned->result_count++];
        *result = (Result){*timing, kernel_of[timing->instance],
                           timing->status == STATUS_OK ? timing->time_us : INFINITY};
        if (!strings_contain(&providers, provider_of(survey, result)))
            strings_add(&providers, provider_of(survey, result));
    }
    for (size_t i = 0; i < providers.count; i++)
        level_with_finalists(survey, tuned, providers.items[i]);
    strings_free(&providers);
    free(timings.items);
    return ok;
}

static int compare_with_kernel(const void *key, const void *element) {
    const Winner *winner = key;
    const StoredInstance *instance = &((const Kernel *)element)->stored;
    int order = strcmp(winner->provider, instance->provider);
    return order ? order : strcmp(winner->instance, instance->name);
}

static void take_winner_alone(const Survey *survey, Tuned *tuned) {
    const Winner *winner = &tuned->winner;
    const Kernel *kernel =
        bsearch(winner, survey->kernels, survey->kernel_count, sizeof *kernel, compare_with_kernel);
    Timing timing = {
        .place = 1, .time_us = winner->time_us, .workspace_bytes = winner->workspace_bytes};
    if (kernel)
        *APPEND(tuned->results, tuned->result_count) =
            (Result){timing, (size_t)(kernel - survey->kernels), winner->time_us};
}

// Moves the winners that are wanted into the survey.
static bool adopt_problems(Survey *survey, Winner *winners, size_t count, const Problem *like,
                           Error *error) {
    uint64_t signature = like ? problem_signature(like) : 0;
    survey->problems = allocate(count, sizeof *survey->problems);
    for (size_t i = 0; i < count; i++) {
        Tuned *tuned = &survey->problems[survey->problem_count];
        if (!problem_parse(&tuned->problem, winners[i].problem, error))
            return false;
        tuned->signature = problem_signature(&tuned->problem);
        if (like && (tuned->problem.op != like->op || tuned->signature != signature))
            continue;
        tuned->winner = winners[i];
        winners[i] = (Winner){0};
        survey->problem_count++;
    }
    return true;
}

static void warn_of_lost_families(const Survey *survey) {
    FOR_EACH_TUNED (tuned, survey) {
        const Kernel *kernel = tuned->best ? &survey->kernels[tuned->best->kernel] : NULL;
        if (kernel && !kernel->family && equal(kernel->stored.provider, "user")) {
            note("gfxtune: no descriptor of %s was found, so it is offered only for the problems "
                 "that it won; --kernels names its folder",
                 kernel->stored.name);
            return;
        }
    }
}

static bool survey_device(Survey *survey, const ExportRequest *request, Winner *winners,
                          size_t count, const Problem *like, Error *error) {
    size_t *kernel_of = NULL, id_count = 0;
    survey->device = device_of(winners);
    bool ok =
        read_families(survey, request, winners, error) &&
        read_kernels(survey, request->store, winners, &kernel_of, &id_count, error) &&
        adopt_problems(survey, winners, count, request->limits.most_kernels ? NULL : like, error);
    survey_mark_anchors(survey);
    for (size_t i = 0; ok && i < survey->problem_count; i++) {
        Tuned *tuned = &survey->problems[i];
        if (tuned->is_anchor || limits_are_set(&request->limits))
            ok = read_results(survey, request, kernel_of, id_count, tuned, error);
        else
            take_winner_alone(survey, tuned);
    }
    free(kernel_of);
    ok = ok && survey_limit(survey, request, !like, error);
    if (ok)
        warn_of_lost_families(survey);
    return ok;
}

static bool same_device(const Winner *a, const Winner *b) {
    return equal(a->arch, b->arch) && a->cu_count == b->cu_count &&
           equal(a->device_name, b->device_name);
}

static bool has_a_winner(const Surveys *surveys) {
    for (size_t i = 0; i < surveys->count; i++)
        FOR_EACH_TUNED (tuned, &surveys->items[i])
            if (tuned->best)
                return true;
    return false;
}

bool surveys_make(Surveys *surveys, const ExportRequest *request, const Problem *like,
                  Error *error) {
    Winners winners = {0};
    bool ok = like ? store_winners(request->store, &request->selection, &winners, error)
                   : export_winners(request, &winners, error);
    for (size_t first = 0, end = 0; ok && first < winners.count; first = end) {
        while (end < winners.count && same_device(&winners.items[first], &winners.items[end]))
            end++;
        ok = survey_device(APPEND(surveys->items, surveys->count), request, winners.items + first,
                           end - first, like, error);
    }
    winners_free(&winners);
    return ok && (like || has_a_winner(surveys) ||
                  fail(error, EXIT_FOUND, "nothing was written: no problem has an instance left"));
}

static void survey_free(Survey *survey) {
    Winners winners = {0};
    FOR_EACH_TUNED (tuned, survey) {
        *APPEND(winners.items, winners.count) = tuned->winner;
        free(tuned->results);
    }
    winners_free(&winners);
    for (size_t i = 0; i < survey->kernel_count; i++) {
        free(survey->kernels[i].stored.provider);
        free(survey->kernels[i].stored.name);
    }
    free(survey->problems);
    free(survey->kernels);
    family_lists_free(&survey->families);
}

void surveys_free(Surveys *surveys) {
    for (size_t i = 0; i < surveys->count; i++)
        survey_free(&surveys->items[i]);
    free(surveys->items);
    *surveys = (Surveys){0};
}
