#include "workload/logs/log.h"

enum { SLOTS = MOST_PROBLEMS / 4, MOST_INCREMENTS = MOST_PROBLEMS };

typedef struct Repeat {
    uint64_t hash; // of the record's text
    Journal journal;
} Repeat;

// The slot that has the hash, or else the free one where it belongs.
static Repeat *find_slot(const Repeats *repeats, uint64_t hash) {
    size_t slot = hash % SLOTS;
    while (repeats->slots[slot].journal.count && repeats->slots[slot].hash != hash)
        slot = (slot + 1) % SLOTS;
    return &repeats->slots[slot];
}

void repeats_remember(Repeats *repeats, uint64_t hash, Journal *journal) {
    if (repeats->count >= SLOTS / 2 || repeats->increments > MOST_INCREMENTS)
        repeats_free(repeats);
    if (!repeats->slots)
        repeats->slots = allocate(SLOTS, sizeof(Repeat));
    Repeat *repeat = find_slot(repeats, hash);
    free(repeat->journal.increments);
    *repeat = (Repeat){hash, *journal};
    repeats->count++;
    repeats->increments += journal->count;
    *journal = (Journal){0};
}

bool repeats_replay(const Repeats *repeats, uint64_t hash) {
    const Journal journal = repeats->slots ? find_slot(repeats, hash)->journal : (Journal){0};
    // Near the limit on counts the parser takes over, and refuses what passes it.
    for (size_t i = 0; i < journal.count; i++)
        if (*journal.increments[i].counter + journal.increments[i].amount > MOST_WHOLE / 4)
            return false;
    for (size_t i = 0; i < journal.count; i++)
        *journal.increments[i].counter += journal.increments[i].amount;
    return journal.count > 0;
}

void repeats_free(Repeats *repeats) {
    for (size_t i = 0; repeats->slots && i < SLOTS; i++)
        free(repeats->slots[i].journal.increments);
    free(repeats->slots);
    *repeats = (Repeats){0};
}
