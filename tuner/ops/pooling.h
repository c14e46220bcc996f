// The geometry of pooling, which is the same in either direction.
#ifndef GFXTUNE_OPS_POOLING_H
#define GFXTUNE_OPS_POOLING_H

#include "ops/window.h"

extern const Field pooling_fields[];
extern const Definition pooling_definitions[];
extern const ValidityRule pooling_rules[];

// One comparison or addition a tap.
double pooling_flops(const Problem *problem);

#endif
