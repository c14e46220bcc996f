// The main function of a benchmark program that takes `gfxtune run`'s options and uses its workers.
#ifndef GFXTUNE_BENCHMARKS_TUNING_MAIN_H
#define GFXTUNE_BENCHMARKS_TUNING_MAIN_H

#include "cli/search_options.h"

typedef bool SearchBenchmark(Search *search, const Strings *operands, Error *error);

static inline int benchmark_main(int count, char **arguments, SearchBenchmark *benchmark) {
    if (count > 1 && equal(arguments[1], WORKER_COMMAND))
        return worker_serve(&(Strings){arguments + 2, (size_t)count - 2});
    const Option *const tables[] = {device_options, instance_options, tuning_options, NULL};
    Strings operands = {0};
    Search search = {0};
    Error error;
    bool ok = options_parse(tables, arguments + 1, &operands, &(bool){false}, &error) &&
              search_from_options(&search, NULL, WORKER_RUNS, &error) &&
              benchmark(&search, &operands, &error);
    search_close(&search);
    strings_free(&operands);
    options_free(tables);
    if (!ok)
        fprintf(stderr, "%s\n", error.text);
    return ok ? 0 : (int)error.status;
}

#endif
