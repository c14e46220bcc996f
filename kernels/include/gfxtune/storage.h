// The C types in which a problem's elements are held.
#ifndef GFXTUNE_STORAGE_H
#define GFXTUNE_STORAGE_H

#include <gfxtune/target.h>
#include <gfxtune/words.h>

// The storage of each type, by its number.
typedef double gfxtune_storage_1;
typedef float gfxtune_storage_2;
typedef uint16_t gfxtune_storage_3;
typedef uint16_t gfxtune_storage_4;
typedef uint8_t gfxtune_storage_5;
typedef int8_t gfxtune_storage_6;
typedef int32_t gfxtune_storage_7;
#define GFXTUNE_STORAGE_OF(number) gfxtune_storage_##number
#define GFXTUNE_STORAGE(dtype) GFXTUNE_STORAGE_OF(dtype)

typedef GFXTUNE_STORAGE(GFXTUNE_DTYPE) gfxtune_in;
typedef GFXTUNE_STORAGE(GFXTUNE_OUT) gfxtune_out;

#endif
