// One entry of a sweep, the values of its keys, and the reader of entries that name a file.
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

// The values of one key: a single value, a range, or a list of either.
typedef struct {
    Strings values;
    const Node **places; // where each was written
} Choices;

void choices_add(Choices *choices, const char *value, const Node *place);
// Fails as soon as there are too many, however many more the node's aliases and ranges stand for.
bool choices_collect(Choices *choices, const Node *node, Error *error);
void choices_free(Choices *choices);
// For a field with a value for each axis, once collected: refuses [56, 56], which was to be 56x56.
bool choices_check_axes(const Node *node, const char *field, Error *error);

// `op` is NULL for `model` and `import` entries, and for the defaults, which any entry may take.
bool entry_check_keys(const SweepEntry *entry, int layer, const Op *op, Error *error);
// Without `reads`, it only checks the entry.
bool entry_read_file(const SweepEntry *entry, bool reads, Error *error);

#endif
