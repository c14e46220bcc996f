#include "workload/logs/repeats.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKET_BITS = 14, MOST_BYTES = 32 << 20 };

typedef struct Repeat {
    struct Repeat *next;
    uint64_t hash;
    size_t count;
    Increment increments[]; // followed by the text
} Repeat;

static Repeat **bucket_of(const Repeats *repeats, uint64_t hash) {
    return &repeats->buckets[hash >> (64 - BUCKET_BITS)];
}

static char *text_of(Repeat *repeat) {
    return (char *)(repeat->increments + repeat->count);
}

void repeats_remember(Repeats *repeats, const char *text, const Journal *journal) {
    size_t increment_bytes = journal->count * sizeof(Increment), text_bytes = strlen(text) + 1;
    size_t bytes = sizeof(Repeat) + increment_bytes + text_bytes;
    if (repeats->bytes + bytes > MOST_BYTES)
        repeats_free(repeats);
    if (!repeats->buckets)
        repeats->buckets = (Repeat **)allocate(1 << BUCKET_BITS, sizeof(Repeat *));
    repeats->bytes += bytes;
    Repeat *repeat = allocate(1, bytes);
    repeat->hash = text_hash(text);
    repeat->count = journal->count;
    memcpy(repeat->increments, journal->increments, increment_bytes);
    memcpy(text_of(repeat), text, text_bytes);
    repeat->next = *bucket_of(repeats, repeat->hash);
    *bucket_of(repeats, repeat->hash) = repeat;
}

bool repeats_replay(const Repeats *repeats, const char *text) {
    uint64_t hash = text_hash(text);
    Repeat *repeat = repeats->buckets ? *bucket_of(repeats, hash) : NULL;
    while (repeat && (repeat->hash != hash || !equal(text_of(repeat), text)))
        repeat = repeat->next;
    if (!repeat)
        return false;
    // Near the limit on counts the parser takes over, and refuses what passes it.
    for (size_t i = 0; i < repeat->count; i++)
        if (*repeat->increments[i].counter + repeat->increments[i].amount > MOST_WHOLE / 4)
            return false;
    for (size_t i = 0; i < repeat->count; i++)
        *repeat->increments[i].counter += repeat->increments[i].amount;
    return true;
}

void repeats_free(Repeats *repeats) {
    for (size_t i = 0; repeats->buckets && i < 1 << BUCKET_BITS; i++) {
        while (repeats->buckets[i]) {
            Repeat *repeat = repeats->buckets[i];
            repeats->buckets[i] = repeat->next;
            free(repeat);
        }
    }
    free((void *)repeats->buckets);
    *repeats = (Repeats){0};
}
