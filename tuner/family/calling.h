// What it takes to call a kernel that has `arguments`. The tuner and bundles run this same code.
#ifndef GFXTUNE_FAMILY_CALLING_H
#define GFXTUNE_FAMILY_CALLING_H

#include <stdint.h>
#include <string.h>

// A kernel reads each argument from the start of an eight-byte word.
static inline int64_t gfxtune_f64_word(double value) {
    int64_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

static inline int64_t gfxtune_f32_word(double value) {
    float narrow = (float)value;
    uint32_t word;
    memcpy(&word, &narrow, sizeof word);
    return word;
}

// These two give -1 for a value that they would have to round, which would be another problem.
static inline int64_t gfxtune_bf16_word(double value) {
    int64_t word = gfxtune_f32_word(value);
    return word & 0xffff ? -1 : word >> 16;
}

static inline int64_t gfxtune_f16_word(double value) {
    int64_t word = gfxtune_f32_word(value), sign = word >> 16 & 0x8000;
    int64_t exponent = (word >> 23 & 0xff) - 127 + 15;
    if (!(word & INT32_MAX))
        return sign;
    return word & 0x1fff || exponent < 1 || exponent > 30
               ? -1
               : sign | exponent << 10 | (word >> 13 & 0x3ff);
}

// The bytes of an output that starts as C, or as zeros if `c` is -1: runs, which repeat along two
// axes. `out` and `c` are places in the operation's struct. With no run, nothing is to be done.
typedef struct {
    int out, c;
    int64_t run, counts[2], strides[2];
} gfxtune_output;

// Turns elements into bytes, and joins the runs that touch.
static inline void gfxtune_join_runs(gfxtune_output *output, int64_t element_bytes) {
    output->run *= element_bytes;
    for (int i = 0; i < 2; i++) {
        output->strides[i] *= element_bytes;
        if (output->strides[i] == output->run && (i == 0 || output->counts[0] == 1)) {
            output->run *= output->counts[i];
            output->counts[i] = 1;
        }
    }
}

static inline int64_t gfxtune_run_count(const gfxtune_output *output) {
    return output->run ? output->counts[0] * output->counts[1] : 0;
}

static inline int64_t gfxtune_run_offset(const gfxtune_output *output, int64_t index) {
    return index % output->counts[0] * output->strides[0] +
           index / output->counts[0] * output->strides[1];
}

#endif
