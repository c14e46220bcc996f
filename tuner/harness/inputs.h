// Fills a problem's inputs.
#ifndef GFXTUNE_HARNESS_INPUTS_H
#define GFXTUNE_HARNESS_INPUTS_H

#include "harness/buffers.h"
#include "harness/checker.h"

// Arguments for a checking kernel that visits `view` of a tensor in `set`.
gfxtune_check_args tensor_arguments(const Buffers *buffers, int set, int tensor,
                                    const gfxtune_view *view);

// True if some rows or columns of a factor share elements.
bool factors_overlap(const Buffers *buffers);

// Fills the first set's inputs, and the padding and guards around them with NaN. Scales, zero
// points and indices stay NaN too, until the operation's `prepare` writes them.
bool fill_inputs(const Checker *checker, const Buffers *buffers, gfxtune_init init, uint64_t seeds,
                 Error *error);

#endif
