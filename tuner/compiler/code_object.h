// What an AMD code object says that its kernels use.
#ifndef GFXTUNE_COMPILER_CODE_OBJECT_H
#define GFXTUNE_COMPILER_CODE_OBJECT_H

#include "base/text.h"

#include <stdint.h>

// Each is the most that any of its kernels uses.
typedef struct {
    int64_t vgprs, agprs, sgprs;
    int64_t spilled_vgprs, spilled_sgprs; // only the first go to memory
    int64_t scratch_bytes;                // for one lane
    int64_t lds_bytes;                    // without what a launch adds
} CodeResources;

// False, with all zero, for code that has no such notes, as the CPU's and NVIDIA's have not.
bool code_resources(const Text *code, CodeResources *resources);

// Fails with "spills N registers" or "needs N bytes of LDS...". Other code than AMD's always fits.
bool code_fits(const Text *code, int64_t launch_lds_bytes, int64_t lds_limit, Error *reason);

#endif
