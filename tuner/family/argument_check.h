// Compares a launch's `arguments` with the parameters that its compiled kernel takes.
#ifndef GFXTUNE_FAMILY_ARGUMENT_CHECK_H
#define GFXTUNE_FAMILY_ARGUMENT_CHECK_H

#include "family/family.h"

// A mismatch is EXIT_FOUND, and names the first argument that differs.
bool check_arguments(const Family *family, const LaunchRule *launch, const Number *variables,
                     const Text *code, Error *error);

#endif
