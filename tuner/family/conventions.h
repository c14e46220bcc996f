// What a kernel with `arguments` leaves unsaid. It cannot know of a field that it is not passed,
// and like BLAS it may add to its output in place.
#ifndef GFXTUNE_FAMILY_CONVENTIONS_H
#define GFXTUNE_FAMILY_CONVENTIONS_H

#include "base/yaml_tree.h"
#include "family/family.h"

// Sets the family's `assumed` and `output`, once the rest of it is read.
bool read_conventions(Family *family, const Node *root, Error *error);

#endif
