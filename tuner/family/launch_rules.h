// Reads the part of a descriptor that says how an instance is launched.
#ifndef GFXTUNE_FAMILY_LAUNCH_RULES_H
#define GFXTUNE_FAMILY_LAUNCH_RULES_H

#include "base/yaml_tree.h"
#include "family/family.h"

// The workspace, the tensor maps and the launches.
bool read_launch_rules(Family *family, const Node *root, Error *error);

#endif
