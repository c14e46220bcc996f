#include "ops/dtype.h"

#include <gfxtune/convert.h>
#include <string.h>

static const Dtype dtypes[] = {
    [GFXTUNE_F32] = {4, "<f4", 0x7fa5a5a5},
    [GFXTUNE_F16] = {2, "<f2", 0x7da5},
    [GFXTUNE_BF16] = {2, "<f4", 0x7fa5},
};

const Dtype *dtype_info(int dtype) {
    return &dtypes[dtype];
}

double dtype_value(int dtype, const void *element) {
    union {
        float f32;
        uint16_t half;
    } copy = {0};
    memcpy(&copy, element, (size_t)dtypes[dtype].bytes);
    return gfxtune_load(&copy, 0, dtype);
}
