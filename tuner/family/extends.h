// A descriptor's YAML, joined with that of the files it `extends`. The later file wins a key, but
// `params` and `let` merge by name, and the lists `handles`, `valid`, `supports` and `worth_trying`
// add up.
#ifndef GFXTUNE_FAMILY_EXTENDS_H
#define GFXTUNE_FAMILY_EXTENDS_H

#include "base/yaml_tree.h"

typedef struct {
    const Node *root;
    YamlTree **files;
    size_t file_count;
    Node **merged;
    size_t merged_count;
} Descriptor;

// Free the descriptor whether or not this succeeds.
bool descriptor_load(Descriptor *descriptor, const char *path, Error *error);
void descriptor_free(Descriptor *descriptor);

#endif
