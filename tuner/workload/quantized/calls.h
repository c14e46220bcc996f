// Block scales, narrow types and shuffled weights in the calls that libraries log.
#ifndef GFXTUNE_WORKLOAD_QUANTIZED_CALLS_H
#define GFXTUNE_WORKLOAD_QUANTIZED_CALLS_H

#include "workload/gemm_call.h"

// The fields for a row-major call's block scales and for B's own type.
void draft_blocks(ProblemDraft *draft, const GemmCall *call);
// A scale mode of hipBLASLt or cuBLASLt. One that we lack is declined.
Scale block_scale_named(Record *record, const char *mode);
// Takes the modes, if it has any, off the front of what follows the sizes in a scaled GEMM's key.
bool tunableop_read_scale_modes(Record *record, GemmCall *call, const char **text);

// Some of AITER's tables differ from the others in nothing but their name and those of their
// kernels. `names` is any text with those in it, and the result is a set of bits.
enum { AITER_BF16 = 1 };
unsigned aiter_scheme(const char *names);
// Returns whether the factors are quantized. Others may still be shuffled.
bool aiter_read_quantization(Record *record, GemmCall *call, unsigned scheme);

#endif
