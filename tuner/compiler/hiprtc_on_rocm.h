// ROCm's hiprtc, and the few things in which it differs from NVRTC by more than a name. Its calls
// are the same in every release, so it is found at run time: a login node's ROCm, or the one that
// ROCM_PATH names, need not be the one that we were built against.
#ifndef GFXTUNE_COMPILER_HIPRTC_ON_ROCM_H
#define GFXTUNE_COMPILER_HIPRTC_ON_ROCM_H

#include "backend/arch.h"
#include "backend/runtime.h"
#include "compiler/amd_options.h"

#include <dlfcn.h>
#include <hip/hip_version.h>
#include <hip/hiprtc.h>

static RocmLibrary hiprtc;

#define LOADED(name) (__extension__(__typeof__(name) *) dlsym(hiprtc.handle, #name))
#define hiprtcCompileProgram LOADED(hiprtcCompileProgram)
#define hiprtcCreateProgram LOADED(hiprtcCreateProgram)
#define hiprtcDestroyProgram LOADED(hiprtcDestroyProgram)
#define hiprtcGetCode LOADED(hiprtcGetCode)
#define hiprtcGetCodeSize LOADED(hiprtcGetCodeSize)
#define hiprtcGetErrorString LOADED(hiprtcGetErrorString)
#define hiprtcGetProgramLog LOADED(hiprtcGetProgramLog)
#define hiprtcGetProgramLogSize LOADED(hiprtcGetProgramLogSize)

#define VENDOR_COMPILER "hiprtc"
#define VENDOR_OPTIONS(arch) "-O3", code_object_option(arch)

// hiprtcVersion says 9.0 in every release.
static inline bool vendor_name_compiler(Text *name, Error *error) {
    if (!hiprtc.handle && !runtime_find_hiprtc(&hiprtc, HIP_VERSION_MAJOR, error))
        return false;
    text_printf(name, "hiprtc %d.%d.%d", hiprtc.major, hiprtc.minor, hiprtc.patch);
    return true;
}

static inline bool vendor_knows_arch(const char *arch) {
    return arch_find(arch)->first_hip <= 100 * hiprtc.major + hiprtc.minor;
}

static inline char *vendor_target_option(const char *arch) {
    return formatted("%s=%s", hiprtc.major < 6 ? "--gpu-architecture" : "--offload-arch", arch);
}

#endif
