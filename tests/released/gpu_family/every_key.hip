#include <gfxtune/kernel.h>

GFXTUNE_KERNEL void prepare(gfxtune_gemm_args) {}
GFXTUNE_KERNEL void kernel(gfxtune_gemm_args) {}
