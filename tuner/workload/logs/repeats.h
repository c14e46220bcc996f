// A long log says a few things very often. This remembers what each record added to the counts, in
// bounded memory, so that a repeat costs one hash.
#ifndef GFXTUNE_WORKLOAD_LOGS_REPEATS_H
#define GFXTUNE_WORKLOAD_LOGS_REPEATS_H

#include "workload/workload_source.h"

typedef struct {
    uint64_t hash; // of the record's text
    Journal journal;
} Repeat;

// Starts zeroed.
typedef struct {
    Repeat *slots;
    size_t count, increments;
} Repeats;

// Takes over the journal, and leaves it empty.
void repeats_remember(Repeats *repeats, uint64_t hash, Journal *journal);
// False if the record has to be parsed.
bool repeats_replay(const Repeats *repeats, uint64_t hash);
void repeats_free(Repeats *repeats);

#endif
