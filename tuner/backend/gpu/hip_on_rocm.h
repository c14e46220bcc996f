// ROCm's own headers, and the few calls in which it differs from CUDA by more than a name.
#ifndef GFXTUNE_BACKEND_GPU_HIP_ON_ROCM_H
#define GFXTUNE_BACKEND_GPU_HIP_ON_ROCM_H

#include "backend/devices.h"
#include "backend/runtime.h"

#include <errno.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/gpu/hiprand_api.h"

#include <hip/hip_version.h>

#define VENDOR_API "HIP"
#define VENDOR_RANDOM "hipRAND"
#define VENDOR_COPIES_IMAGES false
#define VENDOR_SHARED_LIMIT hipDeviceAttributeMaxSharedMemoryPerBlock

// A default event flushes the caches when it is recorded, inside the time that it measures.
#ifdef hipEventDisableSystemFence
#define VENDOR_TIMING_EVENT hipEventDisableSystemFence
#else
#define VENDOR_TIMING_EVENT hipEventDefault
#endif

static inline void vendor_forget_error(void) {
    (void)hipGetLastError();
}

static inline hipError_t vendor_arch(int ordinal, char *arch, size_t size) {
    hipDeviceProp_t properties = {0};
    hipError_t status = hipGetDeviceProperties(&properties, ordinal);
    copy_string(arch, size, properties.gcnArchName);
    return status;
}

#define VENDOR_MODULE_VERSION_FILE "/sys/module/amdgpu/version"

// Not every release has hipGraphUpload, and a first launch does the same.
#define vendor_upload_graph hipGraphLaunch

static inline hipError_t vendor_allow_shared(hipFunction_t kernel, unsigned bytes) {
    (void)kernel, (void)bytes;
    return hipSuccess;
}

// The soname says the same, unless someone has linked one release's name to another's file. Then
// hipDeviceProp_t would be misread.
static inline bool vendor_matches_build(Error *error) {
    enum { MAJOR_UNIT = 10000000 };
    int version = 0;
    return hipRuntimeGetVersion(&version) != hipSuccess ||
           version / MAJOR_UNIT == HIP_VERSION_MAJOR ||
           runtime_refuse_release(HIP_VERSION_MAJOR, version / MAJOR_UNIT, error);
}

static inline void vendor_explain_absence(Error *error) {
    char *node = system_path("/dev/kfd");
    int cause = access(node, R_OK | W_OK) == 0 ? 0 : errno;
    free(node);
    if (cause)
        error_append(error, "; /dev/kfd: %s", strerror(cause));
    if (cause == EACCES)
        error_append(error, " (join the group that owns it, usually render)");
}

#endif
