// Tests a problem's values against its operation's rules.
#ifndef GFXTUNE_OPS_RULES_H
#define GFXTUNE_OPS_RULES_H

#include "ops/op.h"

// The first rule that they break, or NULL. `message` gets the reason.
const ValidityRule *find_broken_rule(const Op *op, const Number values[MAX_SLOTS], Text *message);

#endif
