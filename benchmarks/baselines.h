// Rivals that no provider offers. Each holds until the next is made.
#ifndef GFXTUNE_BENCH_BASELINES_H
#define GFXTUNE_BENCH_BASELINES_H

#include "harness/harness.h"

// A device copy that reads and writes as many bytes as the harness's problem does.
Subject baseline_copy(const Harness *harness);

// `product`, prepared for the same GEMM with no epilogue, and then the epilogue as a kernel of its
// own. The output must be packed and row-major, and the epilogue's operands `bias` and `d0`.
bool baseline_unfused(const Harness *harness, const Subject *product, Subject *subject,
                      Error *error);

#endif
