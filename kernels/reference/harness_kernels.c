// The kernels that the harness uses for every operation, on every device.
#include "compare.h"
#include "fill.h"
#include "guards.h"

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
