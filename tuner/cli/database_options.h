// The options that name a database and select within it.
#ifndef GFXTUNE_CLI_DATABASE_OPTIONS_H
#define GFXTUNE_CLI_DATABASE_OPTIONS_H

#include "cli/options.h"
#include "db/store.h"

extern const Option database_options[], selection_options[];

const char *database_path(void);
// Appends the names in a --providers list, which may be NULL.
bool split_providers(const char *list, Strings *names, Error *error);

bool selection_from_options(Selection *selection, Error *error);

// A database opened for reading, and what the options select in it.
typedef struct {
    Store *store;
    Selection selection;
} Query;

// Close the store whether or not this succeeds.
bool query_open(Query *query, StoreAccess access, Error *error);
// With STORE_READ.
bool query_from_options(Query *query, Error *error);
// Fails, and lists them, when the selection holds several devices.
bool query_require_one_device(const Query *query, Error *error);

#endif
