// AITER's calls, from a row of one of its tables or from its line about a shape that a table lacks.
#ifndef GFXTUNE_WORKLOAD_AITER_GEMM_H
#define GFXTUNE_WORKLOAD_AITER_GEMM_H

#include "workload/record.h"

// Some tables differ from the others in nothing but their name and those of their kernels.
// `names` is any text with those in it; the result is a set of bits for aiter_read_gemm.
unsigned aiter_scheme(const char *names);
void aiter_read_gemm(Record *record, unsigned scheme);
// A fused mixture-of-experts layer is one launch over all experts, which no operation states.
void aiter_decline_moe(Record *record);

#endif
