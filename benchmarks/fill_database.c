// fill_database FILE PROBLEMS INSTANCES: stores made-up results through the same calls as a run.
// Of each problem's instances a quarter do not apply, a tenth are raced and five are finalists.
#include "base/memory.h"
#include "base/random.h"
#include "db/store.h"

#include <math.h>
#include <stdlib.h>

enum { FINALISTS = 5, VENDOR_INSTANCES = 8 };

static double uniform(uint64_t *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

static Measurement made_up(const char *name, size_t index, size_t rank, size_t count,
                           uint64_t *random) {
    Measurement result = {.provider = index < VENDOR_INSTANCES ? "hipblaslt" : "gfxtune",
                          .instance = name,
                          .fingerprint = "0123456789abcdef0123456789abcdef",
                          .time_us = 100 + (double)rank + uniform(random),
                          .spread = rank < count / 10 ? uniform(random) / 100 : NAN,
                          .max_error = uniform(random) / 8,
                          .samples = rank < count / 10 ? 7 : 1,
                          .workspace_bytes = index % 3 ? 0 : 32 << 20,
                          .place = rank < FINALISTS ? (int)rank + 1 : 0,
                          .is_default = rank == FINALISTS - 1};
    if (rank >= count - count / 4) {
        result.status = STATUS_UNSUPPORTED;
        result.detail = "needs VEC == widest_load";
        result.time_us = result.max_error = NAN;
    }
    return result;
}

static bool fill(Store *store, size_t problems, size_t count, Error *error) {
    Strings names = {0};
    for (size_t i = 0; i < count; i++)
        *APPEND(names.items, names.count) = formatted("gemm_matrix.BM%zu.BN128.BK64.STAGES3", i);
    Measurement *results = allocate(count, sizeof *results);
    uint64_t random = 1;
    bool ok = count > 0 || fail(error, EXIT_USAGE, "a problem needs an instance");
    for (size_t index = 0; ok && index < problems; index++) {
        size_t winner = random_next(&random) % count;
        for (size_t i = 0; i < count; i++)
            results[i] = made_up(names.items[i], i, (i + count - winner) % count, count, &random);
        char *problem = formatted("gemm m=%zu n=%zu k=4096 dtype=bf16", 1 + index % 1000,
                                  64 * (1 + index / 1000));
        Trial trial = {.problem = problem,
                       .measurements = results,
                       .measurement_count = count,
                       .seconds = uniform(&random),
                       .control_us = uniform(&random),
                       .control_spread = uniform(&random)};
        ok = store_trial(store, &trial, error);
        free(problem);
    }
    free(results);
    strings_free(&names);
    return ok;
}

int main(int count, char **arguments) {
    if (count != 4) {
        fputs("usage: fill_database FILE PROBLEMS INSTANCES\n", stderr);
        return EXIT_USAGE;
    }
    RunDescription run = {
        .device = &(Device){.backend = "hip", .arch = "gfx942", .name = "made up", .cu_count = 304},
        .compiler = "none",
        .cache = "cold",
        .versions = &(LibraryVersion){"hipblaslt", "1.0"},
        .version_count = 1};
    Error error;
    Store *store = store_open(arguments[1], true, &error);
    bool ok =
        store && store_begin_run(store, &run, &error) &&
        store_ceilings(store, (Ceiling[]){{"memory", 4e12}, {"bf16", 8e14}}, 2, &error) &&
        fill(store, strtoul(arguments[2], NULL, 10), strtoul(arguments[3], NULL, 10), &error) &&
        store_finish_run(store, &error);
    store_close(store);
    if (!ok)
        fprintf(stderr, "%s\n", error.text);
    return ok ? 0 : (int)error.status;
}
