// What the reader of a sweep's own problems shares with that of its `model` and `import` entries.
#ifndef GFXTUNE_WORKLOAD_SWEEP_H
#define GFXTUNE_WORKLOAD_SWEEP_H

#include "workload/source.h"

// Where a key is looked for, in order.
enum { LAYER_SHAPE, LAYER_ENTRY, LAYER_DEFAULTS, LAYER_COUNT };

// One entry with one of its shapes.
typedef struct {
    Source *source;
    const Node *layers[LAYER_COUNT]; // only the entry is always there
    const char *name;
    int64_t count;
} Entry;

const Node *entry_find(const Entry *entry, const char *key);
const Node *entry_innermost(const Entry *entry);

// For `model` and `import` entries, and for the defaults, which any entry may take.
bool check_keys_of_any_entry(const Node *map, int layer, Error *error);
// Without `reads`, it only checks the entry.
bool entry_read_file(const Entry *entry, bool reads, Error *error);

#endif
