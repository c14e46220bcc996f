// The parts of a report that are one query each.
#ifndef GFXTUNE_DB_SUMMARIES_H
#define GFXTUNE_DB_SUMMARIES_H

#include "db/store.h"

// Appends `"name": [rows],` as JSON, for each query in summaries.c.
bool store_summaries(Store *store, const Selection *selection, Text *json, Error *error);

#endif
