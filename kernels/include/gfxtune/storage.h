// The C types in which a problem's elements are held.
#ifndef GFXTUNE_STORAGE_H
#define GFXTUNE_STORAGE_H

#include <gfxtune/target.h>
#include <gfxtune/words.h>

// Narrow types are held as their bits. Two 4-bit elements share a byte, the even one low.
#define GFXTUNE_STORAGE_OF(number) gfxtune_storage_##number
#define GFXTUNE_STORAGE(dtype) GFXTUNE_STORAGE_OF(dtype)
#define GFXTUNE_DECLARE_STORAGE(number, name, storage, ...) typedef storage GFXTUNE_STORAGE(number);
GFXTUNE_TYPES(GFXTUNE_DECLARE_STORAGE)

// For an operation that has no quantized form.
#ifndef GFXTUNE_IS_QUANTIZED
#define GFXTUNE_IS_QUANTIZED 0
#define GFXTUNE_B_DTYPE GFXTUNE_DTYPE
#define GFXTUNE_A_BLOCK_K 0
#define GFXTUNE_B_BLOCK_K 0
#endif

typedef GFXTUNE_STORAGE(GFXTUNE_DTYPE) gfxtune_in;
typedef GFXTUNE_STORAGE(GFXTUNE_B_DTYPE) gfxtune_in_b;
typedef GFXTUNE_STORAGE(GFXTUNE_OUT) gfxtune_out;

#endif
