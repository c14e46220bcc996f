// ROCm's hiprtc, and the few things in which it differs from NVRTC by more than a name.
#ifndef GFXTUNE_COMPILER_HIPRTC_ON_ROCM_H
#define GFXTUNE_COMPILER_HIPRTC_ON_ROCM_H

#include "backend/arch.h"

#include <hip/hip_version.h>
#include <hip/hiprtc.h>

#define VENDOR_COMPILER "hiprtc"
#define VENDOR_BUILD HIP_VERSION
#define VENDOR_OPTION "-O3"

// Asking would not do: HIP 5.2 aborts on an arch that it does not know.
static inline bool vendor_knows_arch(const char *arch) {
    const Arch *known = arch_find(arch);
    return !known || known->first_hip <= 100 * HIP_VERSION_MAJOR + HIP_VERSION_MINOR;
}

static inline char *vendor_target_option(const char *arch) {
    return formatted("%s=%s", HIP_VERSION_MAJOR < 6 ? "--gpu-architecture" : "--offload-arch",
                     arch);
}

#endif
