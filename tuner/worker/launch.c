#include "worker/launch.h"

#include "backend/devices.h"
#include "base/number.h"
#include "harness/checks.h"
#include "harness/timing.h"
#include "worker/side_effects.h"

#include <fenv.h>

// A wrong answer is checked again, to tell an instance that cannot do this problem from one that
// cannot be trusted on any. The repeats share the first launch's time limit.
static bool check(Harness *harness, const Subject *subject, Reply *reply) {
    enum { REPEATS = 2 };
    static const double longest_repeated_us = 100e3;
    Outcome *first = &reply->outcome;
    if (!harness_check(harness, subject, first, &reply->error))
        return false;
    bool repeats = first->status == STATUS_WRONG && first->time_us < longest_repeated_us;
    for (int i = 0; repeats && i < REPEATS && !first->tainted && !reply->erratic; i++) {
        Outcome again;
        if (!harness_check(harness, subject, &again, &reply->error))
            return false;
        reply->erratic = again.status == STATUS_OK;
        first->tainted = again.tainted;
    }
    return true;
}

static bool take_turn(Harness *harness, const Subject *subject, const Request *request,
                      Outcome *outcome, Error *error) {
    if (request->kind == REQUEST_UNBROKEN_SAMPLE && request->lead_in &&
        harness_needs_no_eviction(harness))
        return harness_time_unbroken(harness, subject, request->lead_in, outcome, error);
    if (request->lead_in && !harness_enqueue(harness, subject, request->lead_in, outcome, error))
        return false;
    bool recheck = request->kind == REQUEST_CHECKED_SAMPLE;
    return outcome->status != STATUS_OK ||
           harness_sample(harness, subject, recheck, outcome, error);
}

static bool sample(Harness *harness, const Subject *subject, const Request *request, Reply *reply) {
    Outcome *outcome = &reply->outcome;
    int most = harness->conditions.launches;
    harness->conditions.launches = (int)smaller(most, request->launches);
    bool ok = take_turn(harness, subject, request, outcome, &reply->error);
    harness->conditions.launches = most;
    // Only an instance that has passed on these inputs is sampled.
    reply->erratic = outcome->status == STATUS_WRONG;
    return ok;
}

bool launch_instance(Harness *harness, const Subject *subject, const Request *request,
                     Reply *reply) {
    bool is_host_kernel = device_is_cpu(harness->checker->device) && !subject->provider->module;
    // Loading code that was built with -ffast-math sets the flushing of subnormals, which is not
    // the kernel's doing. A failure to load comes up again in the harness.
    if (is_host_kernel)
        subject->provider->prepare(subject->state, subject->index, &(Error){0});
    fesetenv(FE_DFL_ENV);

    ProcessState before = process_state(is_host_kernel);
    bool ok = request->kind == REQUEST_CHECK ? check(harness, subject, reply)
                                             : sample(harness, subject, request, reply);
    const char *side_effect = side_effect_since(&before);
    if (!side_effect)
        return ok;
    reply->outcome.status = STATUS_WRONG;
    reply->outcome.tainted = true;
    COPY_STRING(reply->outcome.detail, side_effect);
    return true;
}
