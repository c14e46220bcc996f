// Kernels that fill, guard and compare any operation's tensors, on any device.
#include "check.h"

#include "parallel.h"
#include "precision.h"

enum { RUN = 4 };

// Remembers the last row visited, which spares the CPU its divisions.
typedef struct {
    int64_t row_start, row_end, row_offset;
    int64_t position; // along the arguments' `axis`
} Cursor;

GFXTUNE_INLINE int64_t offset_of(const gfxtune_check_args *p, int64_t index, Cursor *cursor) {
    int64_t last = p->view.rank - 1;
    if (last > 0 && index >= cursor->row_end) {
        int64_t row = index / p->view.extents[last];
        cursor->row_start = row * p->view.extents[last];
        cursor->row_end = cursor->row_start + p->view.extents[last];
        cursor->row_offset = 0;
        for (int64_t axis = last - 1; axis >= 0; axis--) {
            int64_t outer = axis ? row / p->view.extents[axis] : 0;
            int64_t position = row - outer * p->view.extents[axis];
            cursor->row_offset += position * p->view.strides[axis];
            cursor->position = axis == p->axis ? position : cursor->position;
            row = outer;
        }
    }
    if (p->axis == last)
        cursor->position = index - cursor->row_start;
    return cursor->row_offset + (index - cursor->row_start) * p->view.strides[last];
}

GFXTUNE_INLINE uint64_t load_bits(const void *array, int64_t index, int64_t bytes) {
    if (bytes == 8)
        return ((const uint64_t *)array)[index];
    if (bytes == 4)
        return ((const uint32_t *)array)[index];
    return bytes == 2 ? ((const uint16_t *)array)[index] : ((const uint8_t *)array)[index];
}

GFXTUNE_INLINE void store_bits(void *array, int64_t index, int64_t bytes, uint64_t bits) {
    if (bytes == 8)
        ((uint64_t *)array)[index] = bits;
    else if (bytes == 4)
        ((uint32_t *)array)[index] = (uint32_t)bits;
    else if (bytes == 2)
        ((uint16_t *)array)[index] = (uint16_t)bits;
    else
        ((uint8_t *)array)[index] = (uint8_t)bits;
}

// Decimals stay 1/64 away from zero: some matrix cores flush subnormals, and zeros run faster.
// Those of f64 and i32 have more bits than a float holds, and those of i8 take all its range but 0.
GFXTUNE_INLINE double input_value(int64_t init, int dtype, uint32_t word) {
    double sign = init != GFXTUNE_INIT_ONES && word % 2 ? -1 : 1;
    if (init == GFXTUNE_INIT_INTEGER || init == GFXTUNE_INIT_ONES)
        return sign;
    if (dtype == GFXTUNE_I8)
        return sign * (1 + (word >> 25)); // 128 saturates
    if (dtype == GFXTUNE_I32)
        return sign * (1 + (word >> 5));
    return sign * (0x1p-6 + (word >> 1) * (0x1p-31 * 63 / 64));
}

// Elements `first` to `first + count`, from as many random words in `source`.
GFXTUNE_KERNEL void fill_input(gfxtune_check_args p) {
    GFXTUNE_PARALLEL {
        Cursor cursor = {0, 0, 0, 0};
        GFXTUNE_EACH (i, p.count) {
            gfxtune_store_wide(p.data, offset_of(&p, p.first + i, &cursor), (int)p.dtype,
                               input_value(p.init, (int)p.dtype, ((const uint32_t *)p.source)[i]));
        }
    }
}

// Along `axis`, in each whole `window`, a position with a partner in `source` becomes its partner's
// value times `sign`. With opposite signs in two factors, the pair's products cancel.
GFXTUNE_KERNEL void pair_terms(gfxtune_check_args p) {
    int64_t paired = p.view.extents[p.axis] / p.window * p.window;
    GFXTUNE_PARALLEL {
        Cursor cursor = {0, 0, 0, 0};
        GFXTUNE_EACH (i, p.count) {
            int64_t offset = offset_of(&p, i, &cursor);
            int64_t position =
                cursor.position < p.window ? cursor.position : cursor.position % p.window;
            int64_t partner = ((const int32_t *)p.source)[position];
            if (partner < 0 || cursor.position >= paired)
                continue;
            float value = gfxtune_load(
                p.data, offset + (partner - position) * p.view.strides[p.axis], (int)p.dtype);
            gfxtune_store(p.data, offset, (int)p.dtype, value * (float)p.sign);
        }
    }
}

GFXTUNE_KERNEL void fill_poison(gfxtune_check_args p) {
    GFXTUNE_PARALLEL {
        GFXTUNE_EACH (i, p.count) {
            store_bits(p.data, i, p.element_bytes, p.poison);
        }
    }
}

GFXTUNE_KERNEL void copy_elements(gfxtune_check_args p) {
    GFXTUNE_PARALLEL {
        Cursor cursor = {0, 0, 0, 0};
        GFXTUNE_EACH (i, p.count) {
            int64_t offset = offset_of(&p, i, &cursor);
            store_bits(p.data, offset, p.element_bytes,
                       load_bits(p.source, offset, p.element_bytes));
        }
    }
}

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

// Poisons each element that is right, so a right output is ready for the next instance and
// whatever is not poison afterwards was written out of bounds.
GFXTUNE_INLINE void judge(const gfxtune_check_args *p, int64_t index, int64_t offset, int dtype,
                          int64_t bytes, Tally *tally) {
    double value = gfxtune_load_wide(p->data, offset, dtype),
           error = distance(value, p->expected[index], dtype);
    float allowed = p->allowed[index];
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

GFXTUNE_INLINE double value_of_bits(uint64_t bits, int dtype) {
    uint16_t half = (uint16_t)bits;
    if (dtype == GFXTUNE_I32)
        return (int32_t)bits;
    return dtype == GFXTUNE_F32 ? gfxtune_bits_float((uint32_t)bits)
                                : gfxtune_load(&half, 0, dtype);
}

// Neighbouring elements, in wide loads. With a constant type this runs at the speed of memory.
GFXTUNE_INLINE void compare_run(const gfxtune_check_args *p, int64_t first, int dtype,
                                int64_t bytes, Tally *tally) {
    uint64_t loaded[2] = {0, 0};
    uint64_t *words = (uint64_t *)((char *)p->data + first * bytes);
    GFXTUNE_UNROLL
    for (int i = 0; i < bytes / 2; i++)
        loaded[i] = words[i];
    ExpectedRun expected = *(const ExpectedRun *)(p->expected + first);
    AllowedRun allowed = *(const AllowedRun *)(p->allowed + first);
    bool plainly_right = true;
    double largest = tally->largest.value;
    GFXTUNE_UNROLL
    for (int i = 0; i < RUN; i++) {
        double error = magnitude(value_of_bits(loaded[i * bytes / 8] >> i * bytes % 8 * 8, dtype) -
                                 expected.at[i]);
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

GFXTUNE_INLINE int64_t compare_runs(const gfxtune_check_args *p, int dtype, int64_t bytes,
                                    Tally *tally) {
    GFXTUNE_EACH (i, p->count / RUN) {
        compare_run(p, i * RUN, dtype, bytes, tally);
    }
    return p->count / RUN * RUN;
}

// Gives how many elements it took.
GFXTUNE_INLINE int64_t compare_if_packed(const gfxtune_check_args *p, Tally *tally) {
    bool aligned = (uint64_t)p->data % 8 == 0 && (uint64_t)p->allowed % sizeof(AllowedRun) == 0;
    switch (aligned && p->view.rank == 1 && p->view.strides[0] == 1 ? p->dtype : 0) {
    case GFXTUNE_F32:
        return compare_runs(p, GFXTUNE_F32, 4, tally);
    case GFXTUNE_F16:
        return compare_runs(p, GFXTUNE_F16, 2, tally);
    case GFXTUNE_BF16:
        return compare_runs(p, GFXTUNE_BF16, 2, tally);
    case GFXTUNE_I32:
        return compare_runs(p, GFXTUNE_I32, 4, tally);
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

GFXTUNE_INLINE uint64_t mixed(uint64_t bits, int64_t index) {
    return (bits ^ bits >> 31) * (2 * (uint64_t)index + 1);
}

GFXTUNE_KERNEL void checksum(gfxtune_check_args p) {
    GFXTUNE_PARALLEL {
        Cursor cursor = {0, 0, 0, 0};
        uint64_t sum = 0;
        GFXTUNE_EACH (i, p.count) {
            sum += mixed(load_bits(p.data, offset_of(&p, i, &cursor), p.element_bytes), i);
        }
        combine_from_all(&p.findings->checksum, sum, false);
    }
}

GFXTUNE_INLINE void sum_runs(gfxtune_range range) {
    typedef struct __attribute__((aligned(16))) {
        uint64_t words[GFXTUNE_RUN_BYTES / 8];
    } Run;
    uint64_t sum = 0;
    GFXTUNE_EACH (i, range.count) {
        Run run = ((const Run *)range.data)[i];
        GFXTUNE_UNROLL
        for (int word = 0; word < 4; word++)
            sum += mixed(run.words[word], 4 * i + word);
    }
    combine_from_all(&range.findings->checksum, sum, false);
}

GFXTUNE_INLINE void find_strays(gfxtune_range range) {
    uint64_t strays = 0;
    GFXTUNE_EACH (i, range.count) {
        if (load_bits(range.data, i, range.element_bytes) != range.poison && strays++ == 0)
            atomic_max(&range.findings->first_stray,
                       ~(uint64_t)((const char *)range.data + i * range.element_bytes));
    }
    if (strays)
        atomic_add(&range.findings->stray_count, strays);
}

// One launch for all the guards and inputs, since each would cost more to start than to run.
GFXTUNE_KERNEL void survey(gfxtune_survey_args p) {
    GFXTUNE_PARALLEL {
        for (int64_t i = 0; i < p.count; i++) {
            if (p.ranges[i].element_bytes == GFXTUNE_RUN_BYTES)
                sum_runs(p.ranges[i]);
            else
                find_strays(p.ranges[i]);
        }
    }
}

// Reads `count` words, which pushes everything else out of the caches and leaves no dirty line for
// the next kernel to write back. `window` multiplications on each make it the control kernel.
GFXTUNE_KERNEL void read_through(gfxtune_check_args p) {
    GFXTUNE_PARALLEL {
        uint64_t sum = 0;
        GFXTUNE_EACH (i, p.count) {
            uint64_t word = ((const uint64_t *)p.source)[i];
            for (int64_t step = 0; step < p.window; step++)
                word *= word + 1;
            sum += word;
        }
        if (sum == p.poison) // all but never: it keeps the loop alive
            atomic_add(&p.findings->checksum, sum);
    }
}
