#include "ops/dtype.h"

#include "base/memory.h"

#include <fnmatch.h>
#include <gfxtune/convert.h>
#include <string.h>

static const Dtype dtypes[] = {
    [GFXTUNE_F64] = {8, "<f8", 0x7ff5a5a5a5a5a5a5},
    [GFXTUNE_F32] = {4, "<f4", 0x7fa5a5a5},
    [GFXTUNE_F16] = {2, "<f2", 0x7da5},
    [GFXTUNE_BF16] = {2, "<f4", 0x7fa5},
    [GFXTUNE_F8] = {1, "<f4", 0xff},
    [GFXTUNE_I8] = {1, "|i1", 0x5a},
    [GFXTUNE_I32] = {4, "<i4", 0x7fa5a5a5},
};

const Dtype *dtype_info(int dtype) {
    return &dtypes[dtype];
}

double dtype_value(int dtype, const char *arch, const void *element) {
    union {
        double f64;
        float f32;
        int32_t i32;
        uint16_t half;
        uint8_t byte;
    } copy = {0};
    memcpy(&copy, element, (size_t)dtypes[dtype].bytes);
    if (dtype == GFXTUNE_F8)
        return gfxtune_f8_to_float(copy.byte, strncmp(arch, "gfx94", strlen("gfx94")) == 0);
    return gfxtune_load_wide(&copy, 0, dtype);
}

typedef struct {
    const char *glob;
    unsigned types;
} MatrixCores;

enum {
    EVERYWHERE = 1U << GFXTUNE_F16 | 1U << GFXTUNE_BF16 | 1U << GFXTUNE_I8,
    F8 = 1U << GFXTUNE_F8,
    F32 = 1U << GFXTUNE_F32,
    F64 = 1U << GFXTUNE_F64,
};

// NVIDIA's take f32 only as tf32, which is not f32. The first match counts.
static const MatrixCores matrix_cores[] = {
    {"gfx908", EVERYWHERE | F32},
    {"gfx90a", EVERYWHERE | F32 | F64},
    {"gfx942", EVERYWHERE | F32 | F64 | F8},
    {"gfx950", EVERYWHERE | F32 | F64 | F8},
    {"gfx11[05][0-3]", EVERYWHERE},
    {"gfx120[01]", EVERYWHERE | F8},
    {"sm_89", EVERYWHERE | F64 | F8},
    {"sm_8?", EVERYWHERE | F64},
    {"sm_90", EVERYWHERE | F64 | F8},
    {"sm_1??", EVERYWHERE | F64 | F8},
};

unsigned matrix_core_dtypes(const char *arch) {
    for (size_t i = 0; i < COUNT_OF(matrix_cores); i++)
        if (fnmatch(matrix_cores[i].glob, arch, 0) == 0)
            return matrix_cores[i].types;
    return 0;
}
