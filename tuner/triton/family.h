// Families whose source is Triton. Their plans are made as any other's, and then become calls for
// Python to specialise. The frontend only reads the source: a TritonSession does the rest.
#ifndef GFXTUNE_TRITON_FAMILY_H
#define GFXTUNE_TRITON_FAMILY_H

#include "family/frontend.h"

#include <jansson.h>

extern const Frontend triton_frontend;

static inline bool family_is_triton(const Family *family) {
    return family->frontend == &triton_frontend;
}

// The instance whose parameters are in `variables`, as a session's subject.
json_t *triton_family_subject(const Family *family, const Number *variables, const Plan *plan);

#endif
