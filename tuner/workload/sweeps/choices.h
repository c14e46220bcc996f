// The values that a sweep gives one key: a single value, a range, or a list of either.
#ifndef GFXTUNE_WORKLOAD_SWEEPS_CHOICES_H
#define GFXTUNE_WORKLOAD_SWEEPS_CHOICES_H

#include "base/yaml_tree.h"

// Adds their number to `count` without expanding them, and fails once that passes `most`.
bool choices_count(const Node *node, int64_t most, int64_t *count, Error *error);

// For a field with a value for each axis, once counted: refuses [56, 56], which was to be 56x56.
bool choices_check_axes(const Node *node, const char *field, Error *error);

// `origin` is where the value was written.
typedef bool ChoiceVisitor(void *context, const char *value, const Node *origin, Error *error);

// Count them first: that is what bounds the work.
bool choices_visit(const Node *node, ChoiceVisitor *visit, void *context, Error *error);

#endif
