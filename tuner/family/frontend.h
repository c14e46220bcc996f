// How a family is compiled when its source is not one file written against our headers, which the
// device's toolchain takes as it is.
#ifndef GFXTUNE_FAMILY_FRONTEND_H
#define GFXTUNE_FAMILY_FRONTEND_H

#include "compiler/toolchain.h"
#include "family/plan.h"

// `variables` holds the problem, the device and the instance's parameters.
struct Frontend {
    // Reads the sources, and sets `source_digest` from them and from their compiler's identity.
    bool (*load)(Family *family, const Device *device, Error *error);
    void (*unload)(Family *family); // frees `loaded`
    // Appends all that tells this instance's code from another's. It is part of the cache's key.
    void (*specialise)(const Family *family, const Number *variables, Text *macros);
    // The unit's `context` is the family.
    bool (*compile)(const Toolchain *toolchain, const Unit *unit, Text *code, Error *error);
    // Checks the plan against the compiled code, and completes it with what only the code can tell.
    // It may be called more than once for a plan. A mismatch is EXIT_FOUND.
    bool (*inspect)(const Family *family, const Number *variables, const Text *code, Plan *plan,
                    Error *error);
};

#endif
