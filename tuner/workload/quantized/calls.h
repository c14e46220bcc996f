// Block scales, narrow types and shuffled weights in the calls that libraries log.
#ifndef GFXTUNE_WORKLOAD_QUANTIZED_CALLS_H
#define GFXTUNE_WORKLOAD_QUANTIZED_CALLS_H

#include "workload/gemm_call.h"

// Scales for blocks. SCALE_1X128_ACROSS has m or n contiguous.
enum { SCALE_MX = SCALE_VECTOR + 1, SCALE_NVFP4, SCALE_1X128, SCALE_1X128_ACROSS, SCALE_128X128 };

// The fields for a row-major call's block scales and for B's own type.
void draft_blocks(ProblemDraft *draft, const GemmCall *call);
// A scale mode of hipBLASLt or cuBLASLt. One that we lack is declined.
Scale block_scale_named(Record *record, const char *mode);
// Takes the modes, if it has any, off the front of what follows the sizes in a scaled GEMM's key.
bool tunableop_read_scale_modes(Record *record, GemmCall *call, const char **text);

// From the arguments of one of ckProfiler's scaled products.
void ck_read_scales(Record *record, GemmCall *call);

// Some of AITER's tables differ from the others in nothing but their name and those of their
// kernels. A scheme is a set of bits.
enum { AITER_BF16 = 1 };
// That of the table whose header has just been read: by the names of its kernels up to the next
// header, and by the file's.
unsigned aiter_scheme_of_table(const Source *source, bool names_kernels);
// That of a line about a shape which is not in `table`.
unsigned aiter_scheme_of_miss(Record *record, const char *table);
// Returns whether the factors are quantized. Others may still be shuffled.
bool aiter_read_quantization(Record *record, GemmCall *call, unsigned scheme);

#endif
