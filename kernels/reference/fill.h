// Kernels that fill a tensor without knowing its operation. The operation's own `prepare` runs
// afterwards, and may reshape the values.
#ifndef GFXTUNE_REFERENCE_FILL_H
#define GFXTUNE_REFERENCE_FILL_H

#include "elements.h"

// Decimals stay 1/64 away from zero, because zeros run faster and these inputs are timed. Those of
// wide types have more bits than a float holds, and those of a narrow integer take all its range.
GFXTUNE_INLINE double decimal_magnitude(Format format, uint32_t word) {
    if (format.precision == 0) // the largest saturates
        return 1 + (word >> (format.bits > 16 ? 5 : 33 - format.bits));
    return 0x1p-6 + (word >> 1) * (0x1p-31 * 63 / 64);
}

// Mostly multiples of GFXTUNE_EDGE_UNIT below 8, whose sums are exact and so can be ties. Among
// them are zeros, runs of zeros, subnormals and large values. The first element is plain, since
// it may be a scalar that scales the whole output.
GFXTUNE_INLINE double edge_magnitude(Format format, uint32_t word, int64_t index) {
    enum { ZERO_RUN = 32 };
    uint32_t kind = word >> 1 & 63, digits = 1 + (word >> 7) % 1023, shift = word >> 30;
    if (index == 0)
        return format.precision ? 0.5 : 1;
    if (kind < 6 || (index >= ZERO_RUN && scrambled((uint64_t)index / ZERO_RUN) % 16 == 0))
        return 0;
    if (format.precision == 0)
        return kind < 12 && format.bits <= 16 ? format.largest + 1
                                              : decimal_magnitude(format, word);
    if (kind < 9)
        return format.smallest_normal * (1 + digits % 7) / 8;
    if (kind < 12)
        return smaller_of(format.largest, digits * (kind == 9 ? 0x1p10 : 0x1p-2));
    return kind < 32 ? power_of_two(-(int)(digits % 6)) : digits * GFXTUNE_EDGE_UNIT * (1 << shift);
}

GFXTUNE_INLINE double input_value(int64_t init, Format format, uint32_t word, int64_t index) {
    double sign = init != GFXTUNE_INIT_ONES && word % 2 ? -1 : 1;
    if (init == GFXTUNE_INIT_DECIMAL)
        return sign * decimal_magnitude(format, word);
    return init == GFXTUNE_INIT_EDGE ? sign * edge_magnitude(format, word, index) : sign;
}

// A thread takes two neighbours, because 4-bit elements share a byte.
#define EACH_IN_PAIRS(i, count)                                                                    \
    GFXTUNE_EACH (pair, ((count) + 1) / 2)                                                         \
        for (int64_t i = 2 * pair; i < gfxtune_min(2 * pair + 2, count); i++)

// Elements `first` to `first + count`, from as many random words in `source`. As decimals, 4-bit
// elements take all their codes.
GFXTUNE_KERNEL void fill_input(gfxtune_check_args p) {
    Format format = format_of((int)p.dtype);
    GFXTUNE_PARALLEL {
        Cursor cursor = {0, 0, 0, 0};
        EACH_IN_PAIRS(i, p.count) {
            uint32_t word = ((const uint32_t *)p.source)[i];
            int64_t offset = offset_of(&p, p.first + i, &cursor);
            if (format.bits == 4 && p.init == GFXTUNE_INIT_DECIMAL)
                gfxtune_store_nibble(p.data, offset, word >> 28);
            else
                gfxtune_store_wide(p.data, offset, (int)p.dtype,
                                   input_value(p.init, format, word, p.first + i));
        }
    }
}

// Along `axis`, before `paired` and in each `window`, a position with a partner in `source` becomes
// its partner's value times `sign`. With opposite signs in two factors, the pair's products cancel.
GFXTUNE_KERNEL void pair_terms(gfxtune_check_args p) {
    GFXTUNE_PARALLEL {
        Cursor cursor = {0, 0, 0, 0};
        EACH_IN_PAIRS(i, p.count) {
            int64_t offset = offset_of(&p, i, &cursor);
            int64_t position =
                cursor.position < p.window ? cursor.position : cursor.position % p.window;
            int64_t partner = ((const int32_t *)p.source)[position];
            if (partner < 0 || cursor.position >= p.paired)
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

#endif
