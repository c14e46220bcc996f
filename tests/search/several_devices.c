// several_devices KERNELS COUNT [BROKEN]: tunes problems m = 1 to COUNT on three devices, as `run
// --devices` does on GPUs: with requests queued and with compiling ahead. Each device is the CPU,
// but for the one numbered BROKEN, whose backend does not load.
#include "backend/devices.h"
#include "base/memory.h"
#include "search/dispatch.h"

#include <stdio.h>
#include <stdlib.h>

enum { DEVICES = 3 };

static bool print_problem(void *context, size_t task, Job *job, Error *error) {
    (void)context, (void)task, (void)error;
    puts(job->problem);
    return true;
}

static bool tune(Search *search, size_t count, Error *error) {
    Strings problems = {0};
    Task *tasks = allocate(count, sizeof *tasks);
    for (size_t i = 0; i < count; i++) {
        *APPEND(problems.items, problems.count) = formatted("gemm m=%zu n=4 k=4", i + 1);
        tasks[i] = (Task){problems.items[i], 1};
    }
    bool ok = search_open(search, error) && search_record_in(search, "gfxtune.db", NULL, error) &&
              pipeline_run(search, &(Agenda){tasks, count, .finished = print_problem}, error);
    strings_free(&problems);
    free(tasks);
    return ok;
}

static bool add_devices(Search *search, long broken, Error *error) {
    if (!device_describe("cpu", 0, &search->runner.setup.device, error))
        return false;
    for (int ordinal = 1; ordinal < DEVICES; ordinal++) {
        Device *device = APPEND(search->other_devices, search->other_count);
        *device = search->runner.setup.device;
        device->ordinal = ordinal;
        if (ordinal == broken)
            COPY_STRING(device->backend, "absent");
    }
    return true;
}

int main(int count, char **arguments) {
    if (equal(arguments[1], WORKER_COMMAND))
        return worker_serve(&(Strings){&arguments[2], 1});
    Search search = {
        .settings = {.hot = true, .init = GFXTUNE_INIT_DECIMAL},
        .runner = {.setup.kernel_folders = &(Strings){&arguments[1], 1},
                   .role = WORKER_RUNS,
                   .lookahead = 3},
    };
    strings_add(&search.settings.providers, "user");
    Error error = {0};
    bool ok = add_devices(&search, count > 3 ? strtol(arguments[3], NULL, 10) : -1, &error) &&
              tune(&search, strtoul(arguments[2], NULL, 10), &error);
    search_close(&search);
    if (!ok)
        fprintf(stderr, "%s\n", error.text);
    return ok ? 0 : (int)error.status;
}
