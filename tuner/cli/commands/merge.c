// gfxtune merge
#include "base/files.h"
#include "base/progress.h"
#include "cli/command.h"
#include "db/upkeep.h"

#include <inttypes.h>

static const char *output;

static const Option options[] = {
    {"--output", "FILE", OPTION_TEXT, &output, NULL, "or -o; the database to create or add to"},
    {0},
};

// So that a mistake in the last name leaves the output as it was.
static bool check_inputs(const Strings *paths, Error *error) {
    for (size_t i = 0; i < paths->count; i++) {
        if (!file_exists(paths->items[i]))
            return fail(error, EXIT_USAGE, "there is no database %s", paths->items[i]);
        Store *store = store_open_as(paths->items[i], STORE_INSPECT, error);
        if (!store)
            return false;
        store_close(store);
    }
    return true;
}

static bool merge_one(Store *store, const char *path, Error *error) {
    enum { HARMLESS_SECONDS = 60 };
    ClockDoubts doubts;
    if (!store_merge(store, path, &doubts, error))
        return false;
    if (doubts.seconds_ahead > HARMLESS_SECONDS)
        note("gfxtune: warning: %s has results dated %.0f minutes in the future, so its host's "
             "clock "
             "or this one is wrong; they may hide results that were measured later",
             path, doubts.seconds_ahead / 60);
    if (doubts.replaced_failures)
        note("gfxtune: warning: in merging %s, %" PRId64 " failures gave way to an `ok` that "
             "another host dated less than a day later; if the hosts' clocks differ, retune those "
             "problems",
             path, doubts.replaced_failures);
    return true;
}

static bool merge(const Strings *operands, Error *error) {
    if (!output)
        return fail(error, EXIT_USAGE, "merge needs -o, as in -o all.db");
    Store *store = check_inputs(operands, error) ? store_open(output, true, error) : NULL;
    bool ok = store != NULL;
    for (size_t i = 0; ok && i < operands->count; i++)
        ok = same_file(operands->items[i], output) || merge_one(store, operands->items[i], error);
    Census census;
    ok = ok && store_census(store, &census, error);
    if (ok)
        note("gfxtune: %s has %" PRId64 " results for %" PRId64 " problems, from %" PRId64 " runs",
             output, census.results, census.problems, census.runs);
    store_close(store);
    return ok;
}

const Command merge_command = {
    "merge", "-o OUT.db IN.db...", "join shards and machines", OPERANDS_REQUIRED, {options}, merge};
