// gfxtune prune
#include "base/progress.h"
#include "cli/command.h"
#include "cli/database_options.h"
#include "cli/duration.h"
#include "db/upkeep.h"

#include <inttypes.h>

static const char *older_than;
static Pruning pruning;

static const Option options[] = {
    {"--older-than", "TIME", OPTION_TEXT, &older_than, NULL,
     "remove replaced results older than this, such as 30d; 0 spares none"},
    {"--keep", "N", OPTION_INTEGER, &pruning.keep.finals, "1",
     "the newest finals of each problem that stay, whatever their age"},
    {"--unlisted", NULL, OPTION_SWITCH, &pruning.removes_unlisted, NULL,
     "remove the problems that have left every workload, with their winners"},
    {"--drop-workload", "NAME", OPTION_LIST, &pruning.dropped_workloads, NULL,
     "forget a workload that is no longer run, so that its problems are unlisted"},
    {"--dry-run", NULL, OPTION_SWITCH, &pruning.dry, NULL, "only count what would be removed"},
    {0},
};

static bool check_options(Error *error) {
    if (!older_than && !pruning.removes_unlisted && !pruning.dropped_workloads.count)
        return fail(error, EXIT_USAGE,
                    "prune needs --older-than, as in --older-than 30d, or --unlisted");
    pruning.removes_history = older_than != NULL;
    if (older_than && !parse_duration(older_than, &pruning.keep.seconds, error))
        return fail_within(error, "--older-than");
    return pruning.keep.finals >= 1 ||
           fail(error, EXIT_USAGE, "--keep must be at least 1: the newest final is the winner's");
}

static bool prune(const Strings *operands, Error *error) {
    (void)operands;
    if (!check_options(error))
        return false;
    Store *store =
        store_open_as(database_path(), pruning.dry ? STORE_INSPECT : STORE_CHANGE, error);
    Census census;
    Pruned pruned;
    bool ok = store && store_census(store, &census, error) &&
              store_prune(store, &pruning, &pruned, error);
    const char *verb = pruning.dry ? "would remove" : "removed";
    if (ok && pruning.removes_unlisted)
        note("gfxtune: %s %" PRId64 " of %" PRId64 " problems, which no workload lists", verb,
             pruned.problems, census.problems);
    if (ok)
        note("gfxtune: %s %" PRId64 " of %" PRId64 " results", verb, pruned.results,
             census.results);
    store_close(store);
    return ok;
}

const Command prune_command = {"prune",
                               "--older-than TIME | --unlisted",
                               "remove replaced results, or problems that left their workloads",
                               OPERANDS_NONE,
                               {options, database_options},
                               prune};
