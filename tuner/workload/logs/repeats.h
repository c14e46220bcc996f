// A long log says a few things very often. This remembers what each record added to the counts, in
// bounded memory, so that a repeat costs one hash.
#ifndef GFXTUNE_WORKLOAD_LOGS_REPEATS_H
#define GFXTUNE_WORKLOAD_LOGS_REPEATS_H

#include "workload/workload_source.h"

// Starts zeroed.
typedef struct {
    struct Repeat **buckets;
    size_t bytes;
} Repeats;

void repeats_remember(Repeats *repeats, const char *text, const Journal *journal);
// False if the record has to be parsed.
bool repeats_replay(const Repeats *repeats, const char *text);
void repeats_free(Repeats *repeats);

#endif
