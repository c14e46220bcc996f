// gfxtune prune
#include "base/progress.h"
#include "cli/command.h"
#include "cli/database_options.h"
#include "cli/duration.h"
#include "db/upkeep.h"

#include <inttypes.h>

static struct {
    const char *older_than;
    int64_t keep;
    bool dry;
} given;

static const Option options[] = {
    {"--older-than", "TIME", OPTION_TEXT, &given.older_than, NULL,
     "such as 30d; nothing younger is removed, and 0 spares nothing"},
    {"--keep", "N", OPTION_INTEGER, &given.keep, "1",
     "the newest finals of each problem that stay, whatever their age"},
    {"--dry-run", NULL, OPTION_SWITCH, &given.dry, NULL, "only count what would be removed"},
    {0},
};

static bool prune(const Strings *operands, Error *error) {
    (void)operands;
    Retention keep = {.finals = given.keep};
    if (!given.older_than)
        return fail(error, EXIT_USAGE, "prune needs --older-than, as in --older-than 30d");
    if (!parse_duration(given.older_than, &keep.seconds, error))
        return fail_within(error, "--older-than");
    if (given.keep < 1)
        return fail(error, EXIT_USAGE,
                    "--keep must be at least 1: the newest final is the winner's");
    Store *store = store_open_as(database_path(), given.dry ? STORE_INSPECT : STORE_CHANGE, error);
    Census census;
    int64_t removed = 0;
    bool ok = store && store_census(store, &census, error) &&
              store_prune(store, &keep, given.dry, &removed, error);
    if (ok)
        note("gfxtune: %s %" PRId64 " of %" PRId64 " results",
             given.dry ? "would remove" : "removed", removed, census.results);
    store_close(store);
    return ok;
}

const Command prune_command = {
    "prune",       "--older-than TIME",         "remove old results that newer ones have replaced",
    OPERANDS_NONE, {options, database_options}, prune};
