// Applies a table's limits one after another, and says what each costs.
#include "base/memory.h"
#include "base/progress.h"
#include "export/survey/survey.h"
#include "triton/family.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

bool limits_are_set(const Limits *limits) {
    return limits->most_kernels || limits->most_workspace < INT64_MAX || limits->only_compiled;
}

// The stored ranking decides among finalists.
static bool is_ahead(const Result *a, const Result *b) {
    if (a->timing.place && b->timing.place)
        return a->timing.place < b->timing.place;
    return a->cost_us != b->cost_us ? a->cost_us < b->cost_us : a->kernel < b->kernel;
}

static const Result *best_of(const Survey *survey, const Tuned *tuned) {
    const Result *best = NULL;
    for (const Result *r = tuned->results; r < tuned->results + tuned->result_count; r++)
        if (isfinite(r->cost_us) && !survey->kernels[r->kernel].dropped &&
            (!best || is_ahead(r, best)))
            best = r;
    return best;
}

static void replace_string(char **string, const char *value) {
    free(*string);
    *string = duplicate(value);
}

static void make_winner(const Survey *survey, Tuned *tuned) {
    const StoredInstance *instance = &survey->kernels[tuned->best->kernel].stored;
    Winner *winner = &tuned->winner;
    tuned->best_us = tuned->best->cost_us;
    double pace = winner->time_us / tuned->best->timing.time_us;
    replace_string(&winner->provider, instance->provider);
    replace_string(&winner->instance, instance->name);
    winner->time_us = tuned->best->timing.time_us;
    winner->workspace_bytes = tuned->best->timing.workspace_bytes;
    winner->tflops *= pace;
    winner->gbps *= pace;
    winner->speedup *= pace;
}

typedef struct {
    double before_us, after_us, worst;
    const char *worst_problem, *left_out_problem;
    size_t left_out;
} Loss;

static void report_loss(const Survey *survey, const char *cause, const Loss *loss) {
    const Device *device = &survey->device;
    char *worst = loss->worst_problem ? formatted("; at worst %.1f%%, on %s",
                                                  100 * (loss->worst - 1), loss->worst_problem)
                                      : duplicate("");
    if (loss->before_us > 0)
        note("gfxtune: %s (%d CUs): %s loses %.2f%% of the time, weighted by count%s", device->name,
             device->cu_count, cause, 100 * (loss->after_us / loss->before_us - 1), worst);
    if (loss->left_out)
        note("gfxtune: %s (%d CUs): %s leaves no instance for %zu of the problems, such as %s",
             device->name, device->cu_count, cause, loss->left_out, loss->left_out_problem);
    free(worst);
}

// Finds the winners again after a limit, which `cause` names unless it is to go unreported.
static void choose_winners(Survey *survey, const char *cause) {
    Loss loss = {.worst = 1};
    FOR_EACH_TUNED (tuned, survey) {
        const Result *old = tuned->best;
        double old_us = tuned->best_us;
        tuned->best = best_of(survey, tuned);
        if (tuned->best)
            make_winner(survey, tuned);
        if (old && !tuned->best && !loss.left_out++)
            loss.left_out_problem = tuned->winner.problem;
        if (!old || !tuned->best)
            continue;
        loss.before_us += tuned->count * old_us;
        loss.after_us += tuned->count * tuned->best_us;
        if (tuned->best_us / old_us > loss.worst) {
            loss.worst = tuned->best_us / old_us;
            loss.worst_problem = tuned->winner.problem;
        }
    }
    if (cause)
        report_loss(survey, cause, &loss);
}

static void limit_workspace(Survey *survey, int64_t most, bool reports) {
    FOR_EACH_TUNED (tuned, survey)
        for (size_t i = 0; i < tuned->result_count; i++)
            if (tuned->results[i].timing.workspace_bytes > most)
                tuned->results[i].cost_us = INFINITY;
    char *cause = formatted("a workspace of at most %" PRId64 " bytes", most);
    choose_winners(survey, reports ? cause : NULL);
    free(cause);
}

// Triton's code holds only for the sizes for which it was specialised.
static void leave_out_vendors(Survey *survey) {
    bool has_triton = false;
    FOR_EACH_TUNED (tuned, survey) {
        for (size_t i = 0; i < tuned->result_count; i++) {
            const Kernel *kernel = &survey->kernels[tuned->results[i].kernel];
            const char *provider = kernel->stored.provider;
            bool is_triton = kernel->family && family_is_triton(kernel->family);
            has_triton |= is_triton;
            if (is_triton || (!equal(provider, "gfxtune") && !equal(provider, "user")))
                tuned->results[i].cost_us = INFINITY;
        }
    }
    choose_winners(survey, has_triton ? "leaving out the vendors' libraries and Triton"
                                      : "leaving out the vendors' libraries");
}

static bool limit_kernels(Survey *survey, int64_t most, bool reports, Error *error) {
    if (!survey_keep_kernels(survey, most, error))
        return false;
    int64_t kept = most - survey->kernels_left;
    char *cause = formatted("keeping %" PRId64 " kernel%s", kept, kept == 1 ? "" : "s");
    choose_winners(survey, reports ? cause : NULL);
    free(cause);
    return true;
}

bool survey_limit(Survey *survey, const ExportRequest *request, bool reports, Error *error) {
    const Limits *limits = &request->limits;
    choose_winners(survey, NULL);
    if (limits->only_compiled)
        leave_out_vendors(survey);
    if (limits->most_workspace < INT64_MAX)
        limit_workspace(survey, limits->most_workspace, reports);
    if (limits->only_compiled && !survey_keep_buildable(survey, request->store, error))
        return false;
    return !limits->most_kernels || limit_kernels(survey, limits->most_kernels, reports, error);
}
