#include "export/survey/rebuild.h"

#include "base/memory.h"
#include "export/survey/survey.h"
#include "family/fingerprint.h"

#include <math.h>
#include <stdlib.h>

bool kernel_build(const Kernel *kernel, const Problem *problem, const Toolchain *toolchain,
                  Text *code, Error *error) {
    Text macros = {0};
    problem_macros(problem, &macros);
    Number variables[VARIABLE_COUNT];
    kernel_variables(kernel, &toolchain->device, problem, variables);
    Unit unit = instance_unit(kernel->family, variables, &macros);
    bool ok = toolchain_build(toolchain, &unit, code, error) ||
              fail_within(error, "%s", kernel->stored.name);
    text_free(&macros);
    return ok;
}

// A kernel's last verdict, which most of its timings share.
typedef struct {
    int64_t run, fingerprint;
    bool is_current;
} Verdict;

static bool judge(const Family *family, const Timing *timing, const Toolchain *toolchain,
                  Store *store, Verdict *verdict, Error *error) {
    if (!family || (verdict->run == timing->run && verdict->fingerprint == timing->fingerprint))
        return true;
    enum { FINGERPRINT, DRIVER, CACHE_MODE, COUNT };
    Strings stored = {0};
    bool ok = store_conditions(store, timing, &stored, error);
    *verdict = (Verdict){timing->run, timing->fingerprint};
    if (stored.count == COUNT) {
        char fingerprint[DIGEST_TEXT_SIZE];
        instance_fingerprint(family, toolchain, fingerprint);
        result_fingerprint(fingerprint, family->op, stored.items[DRIVER], stored.items[CACHE_MODE]);
        verdict->is_current = equal(fingerprint, stored.items[FINGERPRINT]);
    }
    strings_free(&stored);
    return ok;
}

static bool refuse(const Kernel *kernel, const Tuned *tuned, const Toolchain *toolchain,
                   Error *error) {
    if (!kernel->family)
        return fail(error, EXIT_USAGE,
                    "no descriptor has %s, the winner of %s; name its folder with --kernels, or "
                    "tune the problem again",
                    kernel->stored.name, tuned->winner.problem);
    return fail(error, EXIT_USAGE,
                "%s, the winner of %s, was measured with another source, descriptor or compiler "
                "than this machine has (%s, %s); export where it was tuned, or tune it again",
                kernel->stored.name, tuned->winner.problem, kernel->family->path, toolchain->name);
}

static bool keep_current(const Survey *survey, Tuned *tuned, const Toolchain *toolchain,
                         Store *store, Verdict *verdicts, Error *error) {
    for (Result *result = tuned->results; result < tuned->results + tuned->result_count; result++) {
        const Kernel *kernel = &survey->kernels[result->kernel];
        Verdict *verdict = &verdicts[result->kernel];
        if (!isfinite(result->cost_us))
            continue;
        if (!judge(kernel->family, &result->timing, toolchain, store, verdict, error))
            return false;
        if (!verdict->is_current && result == tuned->best)
            return refuse(kernel, tuned, toolchain, error);
        if (!verdict->is_current)
            result->cost_us = INFINITY;
    }
    return true;
}

bool survey_keep_buildable(Survey *survey, Store *store, Error *error) {
    Toolchain toolchain;
    Verdict *verdicts = allocate(survey->kernel_count, sizeof *verdicts);
    bool ok = toolchain_open(&toolchain, &survey->device, NULL, error);
    for (size_t i = 0; ok && i < survey->families.count; i++)
        ok = families_load_sources(&survey->families.lists[i], 0, &survey->device, error);
    for (size_t i = 0; ok && i < survey->problem_count; i++)
        ok = keep_current(survey, &survey->problems[i], &toolchain, store, verdicts, error);
    toolchain_close(&toolchain);
    free(verdicts);
    return ok;
}
