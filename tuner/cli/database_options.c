#include "cli/database_options.h"

#include "provider/provider.h"

#include <stdlib.h>
#include <string.h>

static const char *database;
static Selection selected;

const Option database_options[] = {
    {"--db", "FILE", OPTION_TEXT, &database, NULL,
     "the database (default: $GFXTUNE_DB, else gfxtune.db)"},
    {0},
};

const Option selection_options[] = {
    {"--arch", "ARCH", OPTION_TEXT, &selected.arch, NULL, "only devices of this arch"},
    {"--cus", "N", OPTION_INTEGER, &selected.cu_count, NULL,
     "only devices with this many compute units"},
    {"--card", "GLOB", OPTION_TEXT, &selected.card, NULL, "only devices whose names match"},
    {"--tag", "TEXT", OPTION_TEXT, &selected.tag, NULL, "only rankings made by runs with this tag"},
    {"--providers", "LIST", OPTION_TEXT, &selected.providers, NULL,
     "only these providers, joined by commas"},
    {"--workload", "NAME", OPTION_TEXT, &selected.workload, NULL,
     "only the problems of this workload"},
    {0},
};

const char *database_path(void) {
    const char *path = database ? database : getenv("GFXTUNE_DB");
    return path && path[0] ? path : "gfxtune.db";
}

bool split_providers(const char *list, Strings *names, Error *error) {
    if (list)
        strings_add_split(names, list, ',');
    for (size_t i = 0; i < names->count; i++)
        if (!provider_find(names->items[i], error))
            return fail_within(error, "--providers");
    return true;
}

bool selection_from_options(Selection *selection, Error *error) {
    static char arch[32];
    *selection = selected;
    if (selected.arch) {
        COPY_STRING(arch, selected.arch);
        arch[strcspn(arch, ":")] = '\0';
        selection->arch = arch;
    }
    Strings providers = {0};
    bool ok = split_providers(selected.providers, &providers, error);
    strings_free(&providers);
    return ok;
}

bool query_open(Query *query, StoreAccess access, Error *error) {
    *query = (Query){0};
    if (selection_from_options(&query->selection, error))
        query->store = store_open_as(database_path(), access, error);
    return query->store != NULL;
}

bool query_from_options(Query *query, Error *error) {
    return query_open(query, STORE_READ, error);
}

bool query_require_one_device(const Query *query, Error *error) {
    Strings devices = {0};
    bool ok = store_devices(query->store, &query->selection, &devices, error);
    if (ok && devices.count > 1) {
        ok = fail(error, EXIT_USAGE, "%zu devices match; choose one:", devices.count);
        for (size_t i = 0; i < devices.count; i++)
            error_append(error, "\n  %s", devices.items[i]);
    }
    strings_free(&devices);
    return ok;
}
