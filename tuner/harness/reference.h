// Runs the kernels of an operation's file in kernels/reference/: `prepare` reshapes the inputs that
// the harness has filled, `pack` reorders those that kernels take packed, and `reference` works out
// what each output should be.
#ifndef GFXTUNE_HARNESS_REFERENCE_H
#define GFXTUNE_HARNESS_REFERENCE_H

#include "harness/harness.h"

// Fills the first set. The same `init` and round give the same values again.
bool make_inputs(Harness *harness, gfxtune_init init, Error *error);
// Of the present round of edge values. Rounds must come in order, from the first.
bool make_round_inputs(Harness *harness, Error *error);
// Sets `harness->rounds`, once edge values are made. Only a small problem gets all that it asks
// for.
bool count_rounds(Harness *harness, Error *error);

#endif
