#include "ops/dtype.h"

#include "base/memory.h"

#include <assert.h>
#include <fnmatch.h>
#include <gfxtune/convert.h>
#include <string.h>

// NumPy has the IEEE types, and integers of whole bytes.
#define NUMPY_TYPE(bits, precision)                                                                \
    ((precision) == 0    ? ((bits) == 32 ? "<i4" : "|i1")                                          \
     : (precision) == 53 ? "<f8"                                                                   \
     : (precision) == 11 ? "<f2"                                                                   \
                         : "<f4")
#define HOST_ROW(number, name, storage, bits, precision, least, most, saturates, poison)           \
    [number] = {#name,     bits,      sizeof(storage),                                             \
                precision, saturates, least,                                                       \
                most,      poison,    NUMPY_TYPE(bits, precision)},

static const Dtype dtypes[] = {GFXTUNE_TYPES(HOST_ROW)};

const Dtype *dtype_info(int dtype) {
    assert(dtype > 0 && (size_t)dtype < COUNT_OF(dtypes));
    return &dtypes[dtype];
}

double dtype_element(int dtype, const char *arch, const void *array, int64_t index) {
    bool fnuz = strncmp(arch, "gfx94", strlen("gfx94")) == 0;
    if (dtype == GFXTUNE_F8)
        return gfxtune_f8_to_float(((const uint8_t *)array)[index], fnuz);
    if (dtype == GFXTUNE_BF8)
        return gfxtune_bf8_to_float(((const uint8_t *)array)[index], fnuz);
    return gfxtune_load_wide(array, index, dtype);
}

double dtype_value(int dtype, const char *arch, const void *element) {
    union {
        double f64;
        float f32;
        int32_t i32;
        uint16_t half;
    } aligned = {0};
    memcpy(&aligned, element, (size_t)dtype_info(dtype)->bytes);
    return dtype_element(dtype, arch, &aligned, 0);
}

typedef struct {
    const char *glob;
    unsigned types;
} MatrixCores;

enum {
    EVERYWHERE = 1U << GFXTUNE_F16 | 1U << GFXTUNE_BF16 | 1U << GFXTUNE_I8,
    F8 = 1U << GFXTUNE_F8 | 1U << GFXTUNE_BF8,
    F4 = 1U << GFXTUNE_F4,
    F32 = 1U << GFXTUNE_F32,
    F64 = 1U << GFXTUNE_F64,
};

// NVIDIA's take f32 only as tf32, which is not f32. The first match counts.
static const MatrixCores matrix_cores[] = {
    {"gfx908", EVERYWHERE | F32},
    {"gfx90a", EVERYWHERE | F32 | F64},
    {"gfx942", EVERYWHERE | F32 | F64 | F8},
    {"gfx950", EVERYWHERE | F32 | F64 | F8 | F4},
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
