// Kernels that compare an output with the reference.
#ifndef GFXTUNE_REFERENCE_COMPARE_H
#define GFXTUNE_REFERENCE_COMPARE_H

#include "elements.h"

enum { RUN = 4 };

// An infinity stands for every value that rounds to it. A NaN is infinitely far from all else.
GFXTUNE_INLINE double distance(double value, double expected, int dtype) {
    if (gfxtune_is_nan(value) || gfxtune_is_nan(expected))
        return gfxtune_is_nan(value) && gfxtune_is_nan(expected) ? 0 : infinity();
    double limit = overflow_threshold(dtype);
    if (magnitude(value) < limit)
        return magnitude(value - expected);
    double reached = value < 0 ? -expected : expected;
    return reached < limit ? limit - reached : 0;
}

typedef struct {
    union {
        double value;
        uint64_t bits;
    } largest;
    uint64_t wrong, first_wrong; // inverted, as in the findings
} Tally;

GFXTUNE_INLINE void note_wrong(Tally *tally, int64_t index) {
    tally->wrong++;
    tally->first_wrong =
        ~(uint64_t)index > tally->first_wrong ? ~(uint64_t)index : tally->first_wrong;
}

GFXTUNE_INLINE bool may_be_unwritten(const gfxtune_check_args *p, int64_t index) {
    return gfxtune_float_bits(p->allowed[index]) == GFXTUNE_MAY_BE_UNWRITTEN;
}

// Poisons each element that is right, so a right output is ready for the next instance and
// whatever is not poison afterwards was written out of bounds.
GFXTUNE_INLINE void judge(const gfxtune_check_args *p, int64_t index, int64_t offset, int dtype,
                          int64_t bytes, Tally *tally) {
    if (may_be_unwritten(p, index) && load_bits(p->data, offset, bytes) == p->poison)
        return;
    double value = gfxtune_load_wide(p->data, offset, dtype),
           error = distance(value, p->expected[index], dtype);
    double allowed = magnitude(p->allowed[index]);
    if (error > tally->largest.value && allowed < infinity())
        tally->largest.value = error;
    // Where poison is a NaN, it is not to pass for one that was asked for. In the other types it is
    // a value like any other.
    bool unwritten = gfxtune_is_nan(value) && load_bits(p->data, offset, bytes) == p->poison;
    if (error <= allowed && !unwritten)
        store_bits(p->data, offset, bytes, p->poison);
    else
        note_wrong(tally, index);
}

typedef struct __attribute__((aligned(16))) {
    double at[RUN];
} ExpectedRun;

typedef struct __attribute__((aligned(16))) {
    float at[RUN];
} AllowedRun;

// Neighbouring elements of 16 or 32 bits.
typedef union {
    uint64_t words[2];
    uint16_t halves[RUN];
    int32_t integers[RUN];
    float floats[RUN];
} OutputRun;

// With wide loads and a constant type, this runs at the speed of memory.
GFXTUNE_INLINE void compare_run(const gfxtune_check_args *p, int64_t first, int dtype,
                                Tally *tally) {
    int bytes = format_of(dtype).bits / 8;
    uint64_t *words = (uint64_t *)((char *)p->data + first * bytes);
    OutputRun loaded = {{words[0], bytes == 4 ? words[1] : 0}};
    ExpectedRun expected = *(const ExpectedRun *)(p->expected + first);
    AllowedRun allowed = *(const AllowedRun *)(p->allowed + first);
    bool plainly_right = true;
    double largest = tally->largest.value;
    GFXTUNE_UNROLL
    for (int i = 0; i < RUN; i++) {
        double error = magnitude(gfxtune_load_wide(&loaded, i, dtype) - expected.at[i]);
        plainly_right &= (error <= allowed.at[i]) & (allowed.at[i] < infinity());
        largest = error > largest ? error : largest;
    }
    if (plainly_right) {
        tally->largest.value = largest;
        GFXTUNE_UNROLL
        for (int i = 0; i < bytes / 2; i++)
            words[i] = p->poison * (bytes == 2 ? 0x1000100010001 : 0x100000001);
        return;
    }
    for (int64_t index = first; index < first + RUN; index++)
        judge(p, index, index, dtype, bytes, tally);
}

GFXTUNE_INLINE int64_t compare_runs(const gfxtune_check_args *p, int dtype, Tally *tally) {
    GFXTUNE_EACH (i, p->count / RUN) {
        compare_run(p, i * RUN, dtype, tally);
    }
    return p->count / RUN * RUN;
}

// The common types, where they are packed. Gives how many elements it took.
GFXTUNE_INLINE int64_t compare_if_packed(const gfxtune_check_args *p, Tally *tally) {
    bool aligned = (uint64_t)p->data % 8 == 0 && (uint64_t)p->allowed % sizeof(AllowedRun) == 0;
    switch (aligned && p->view.rank == 1 && p->view.strides[0] == 1 ? p->dtype : 0) {
    case GFXTUNE_F32:
        return compare_runs(p, GFXTUNE_F32, tally);
    case GFXTUNE_F16:
        return compare_runs(p, GFXTUNE_F16, tally);
    case GFXTUNE_BF16:
        return compare_runs(p, GFXTUNE_BF16, tally);
    case GFXTUNE_I32:
        return compare_runs(p, GFXTUNE_I32, tally);
    default:
        return 0;
    }
}

GFXTUNE_KERNEL void compare_output(gfxtune_check_args p) {
    GFXTUNE_PARALLEL {
        Cursor cursor = {0, 0, 0, 0};
        Tally tally = {{0}, 0, 0};
        int64_t done = compare_if_packed(&p, &tally);
        GFXTUNE_EACH (i, p.count - done) {
            int64_t offset = offset_of(&p, done + i, &cursor);
            judge(&p, done + i, offset, (int)p.dtype, p.element_bytes, &tally);
        }
        if (tally.wrong) {
            atomic_add(&p.findings->wrong_count, tally.wrong);
            atomic_max(&p.findings->first_wrong, tally.first_wrong);
        }
        combine_from_all(&p.findings->largest_error, tally.largest.bits, true);
    }
}

// Runs before compare_output, which poisons the elements. The reference marks a tie by a negative
// allowance, and expects the value halfway between the two that pass.
GFXTUNE_KERNEL void count_ties(gfxtune_check_args p) {
    GFXTUNE_PARALLEL {
        Cursor cursor = {0, 0, 0, 0};
        gfxtune_ties ties = {{0}, {0}, 0};
        GFXTUNE_EACH (i, p.count) {
            if (may_be_unwritten(&p, i))
                continue;
            double value = gfxtune_load_wide(p.data, offset_of(&p, i, &cursor), (int)p.dtype),
                   expected = p.expected[i];
            ties.noisy_zeros += expected == 0 && value != 0 && p.allowed[i] < infinity();
            if (p.allowed[i] >= 0)
                continue;
            double even = rounded_to((int)p.dtype, expected);
            GFXTUNE_UNROLL
            for (int kind = 0; kind < GFXTUNE_TIE_CLASSES; kind++) {
                bool belongs = kind == 2 * (expected < 0) + (even < expected);
                ties.met[kind] += belongs;
                ties.missed[kind] += belongs && value != even;
            }
        }
        gfxtune_ties *total = &p.findings->ties;
        GFXTUNE_UNROLL
        for (int kind = 0; kind < GFXTUNE_TIE_CLASSES; kind++) {
            combine_from_all(&total->met[kind], ties.met[kind], false);
            combine_from_all(&total->missed[kind], ties.missed[kind], false);
        }
        combine_from_all(&total->noisy_zeros, ties.noisy_zeros, false);
    }
}

#endif
