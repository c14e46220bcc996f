// The descriptor's `arguments`: what a kernel is passed in place of the operation's struct.
#ifndef GFXTUNE_FAMILY_ARGUMENTS_H
#define GFXTUNE_FAMILY_ARGUMENTS_H

#include "base/yaml_tree.h"
#include "family/family.h"

// `list` may be NULL.
bool read_arguments(Family *family, const Node *list, LaunchRule *launch, Error *error);
// The place of a tensor among the members of the operation's struct, or -1.
int tensor_source(const Op *op, const char *name);
// A number's bits, as the kernel reads them from the start of the word, or a pointer's offset.
bool argument_evaluate(const ArgumentRule *rule, const Number *variables, int64_t *word,
                       Error *error);

#endif
