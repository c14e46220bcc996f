// hiprtc, by name, over NVRTC.
#ifndef GFXTUNE_COMPILER_HIPRTC_ON_CUDA_H
#define GFXTUNE_COMPILER_HIPRTC_ON_CUDA_H

#include "base/text.h"

#include <cuda.h>
#include <nvrtc.h>
#include <stdlib.h>

typedef nvrtcProgram hiprtcProgram;
typedef nvrtcResult hiprtcResult;

#define HIPRTC_SUCCESS NVRTC_SUCCESS
#define HIPRTC_ERROR_COMPILATION NVRTC_ERROR_COMPILATION
#define HIPRTC_ERROR_OUT_OF_MEMORY NVRTC_ERROR_OUT_OF_MEMORY
#define hiprtcCompileProgram nvrtcCompileProgram
#define hiprtcCreateProgram nvrtcCreateProgram
#define hiprtcDestroyProgram nvrtcDestroyProgram
#define hiprtcGetCode nvrtcGetCUBIN
#define hiprtcGetCodeSize nvrtcGetCUBINSize
#define hiprtcGetErrorString nvrtcGetErrorString
#define hiprtcGetProgramLog nvrtcGetProgramLog
#define hiprtcGetProgramLogSize nvrtcGetProgramLogSize

#define VENDOR_COMPILER "NVRTC"
#define VENDOR_OPTIONS(arch) "--disable-warnings"

static inline bool vendor_name_compiler(Text *name, Error *error) {
    int major = 0, minor = 0;
    if (nvrtcVersion(&major, &minor) != NVRTC_SUCCESS)
        return fail(error, EXIT_MACHINE, "NVRTC does not tell its version");
    text_printf(name, "NVRTC %d.%d (%d)", major, minor, CUDA_VERSION);
    return true;
}

static inline bool vendor_knows_arch(const char *arch) {
    int count = 0, known[128];
    if (nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > 128 ||
        nvrtcGetSupportedArchs(known) != NVRTC_SUCCESS)
        return true;
    for (int i = 0; i < count; i++)
        if (known[i] == strtol(arch + sizeof "sm", NULL, 10))
            return true;
    return false;
}

// Hopper's own instructions need the "a" target.
static inline char *vendor_target_option(const char *arch) {
    return formatted("--gpu-architecture=%s%s", arch, equal(arch, "sm_90") ? "a" : "");
}

#endif
