// ROCm's own headers, and the few calls in which it differs from CUDA by more than a name.
#ifndef GFXTUNE_BACKEND_GPU_HIP_ON_ROCM_H
#define GFXTUNE_BACKEND_GPU_HIP_ON_ROCM_H

#include "base/text.h"

#include <errno.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// hiprand.h names two types that only C++ sees.
#include <hip/hip_version.h>
#if HIP_VERSION_MAJOR < 6
typedef struct {
    unsigned short bits;
} __half; // NOLINT(bugprone-reserved-identifier)
typedef struct rocrand_generator_base_type rocrand_generator_base_type;
#endif
#include <hiprand/hiprand.h>

#define VENDOR_API "HIP"
#define VENDOR_SHARED_LIMIT hipDeviceAttributeMaxSharedMemoryPerBlock

static inline hipError_t vendor_arch(int ordinal, char *arch, size_t size) {
    hipDeviceProp_t properties = {0};
    hipError_t status = hipGetDeviceProperties(&properties, ordinal);
    copy_string(arch, size, properties.gcnArchName);
    return status;
}

#define VENDOR_MODULE_VERSION_FILE "/sys/module/amdgpu/version"

static inline hipError_t vendor_allow_shared(hipFunction_t kernel, unsigned bytes) {
    (void)kernel, (void)bytes;
    return hipSuccess;
}

static inline void vendor_explain_absence(Error *error) {
    if (access("/dev/kfd", R_OK | W_OK) != 0)
        error_append(error, "; /dev/kfd: %s", strerror(errno));
}

#endif
