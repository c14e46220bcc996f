// What an instance's wrong results mean for the other problems of a device.
#ifndef GFXTUNE_DB_VERDICTS_H
#define GFXTUNE_DB_VERDICTS_H

#include "db/store.h"

// Code that has been both right and wrong on `problem`. It wins nowhere on the device.
typedef struct {
    char *provider, *instance, *fingerprint, *problem;
} ErraticInstance;

// Those of the run's device, once for each fingerprint, sorted by provider and instance.
bool store_erratic_instances(Store *store, ErraticInstance **items, size_t *count, Error *error);
void erratic_instances_free(ErraticInstance *items, size_t count);

// Appends a sentence for each instance among the winners whose code is wrong on another problem of
// the same device.
bool store_wrong_elsewhere(Store *store, const Winners *winners, Strings *warnings, Error *error);

#endif
