// Reads the part of a descriptor that says what is compiled: `source`, `include_dirs`, `flags`, and
// each launch's `entry`.
#ifndef GFXTUNE_FAMILY_SOURCE_KEYS_H
#define GFXTUNE_FAMILY_SOURCE_KEYS_H

#include "base/yaml_tree.h"
#include "family/family.h"

bool read_source_keys(Family *family, const Node *root, Error *error);
// `entry` may be NULL.
bool read_entry(Family *family, const Node *entry, LaunchRule *launch, Error *error);
// Once the launches are read: a family that uses more than one source written against our headers
// gets the external frontend, and symbols of ours for its entries.
void choose_frontend(Family *family);
// An entry less its namespaces and template arguments. The caller frees it.
char *entry_function(const char *entry);

#endif
