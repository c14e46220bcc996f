// Kernels that find writes to inputs, padding and guard bands.
#ifndef GFXTUNE_REFERENCE_GUARDS_H
#define GFXTUNE_REFERENCE_GUARDS_H

#include "elements.h"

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

#endif
