// A problem's inputs and reference on the CPU, for comparison with an outside implementation.
#ifndef GFXTUNE_TESTS_OPS_LOADED_H
#define GFXTUNE_TESTS_OPS_LOADED_H

#include "tests/support/unit.h"

#include "harness/harness.h"
#include "ops/dtype.h"

// A cmocka group's setup and teardown.
int open_cpu(void **state);
int close_cpu(void **state);

// Replaces the problem that was loaded before.
Harness *load(const char *text, gfxtune_init init);
int64_t field(const char *name);
// An element of an input, at an offset in its memory.
double input(const char *tensor, int64_t offset);
// Fails unless element `index` of the reference is within `tolerance` of `theirs`.
void expect_reference(int64_t index, double theirs, double tolerance);

#endif
