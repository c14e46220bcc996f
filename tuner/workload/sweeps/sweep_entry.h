// One entry of a sweep, and the reader of those that name a file with `model` or `import`.
#ifndef GFXTUNE_WORKLOAD_SWEEPS_SWEEP_ENTRY_H
#define GFXTUNE_WORKLOAD_SWEEPS_SWEEP_ENTRY_H

#include "workload/workload_source.h"

// Where a key is looked for, in order.
enum { LAYER_SHAPE, LAYER_ENTRY, LAYER_DEFAULTS, LAYER_COUNT };

// One entry with one of its shapes.
typedef struct {
    Source *source;
    const Node *layers[LAYER_COUNT]; // only the entry is always there
    const char *name;
    int64_t count;
} SweepEntry;

static inline const Node *entry_find(const SweepEntry *entry, const char *key) {
    const Node *value = NULL;
    for (int layer = 0; !value && layer < LAYER_COUNT; layer++)
        value = node_get(entry->layers[layer], key);
    return value;
}

// For `model` and `import` entries, and for the defaults, which any entry may take.
bool check_keys_of_any_entry(const Node *map, int layer, Error *error);
// Without `reads`, it only checks the entry.
bool entry_read_file(const SweepEntry *entry, bool reads, Error *error);

#endif
