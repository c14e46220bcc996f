// Which copy of a vendor's runtime a process uses, and why none may load.
#ifndef GFXTUNE_BACKEND_RUNTIME_H
#define GFXTUNE_BACKEND_RUNTIME_H

#include "base/text.h"

// Where the backend's vendor installs libraries, or NULL. The caller frees it.
char *runtime_folder(const char *backend);

// A folder such as a PyTorch wheel's has its own HIP runtime, whose streams and memory are the only
// ones that its libraries can use. Call this before the backend is loaded. `folder` may be NULL.
void runtime_prefer(const char *backend, const char *folder);
// Fails when the library, a dlopen handle, has brought a second runtime into the process.
bool runtime_is_shared(const char *backend, void *library, Error *error);

// module_load, with an explanation when the module was built for another release of ROCm.
const void *runtime_load_hip_module(Error *error);
// Always false.
bool runtime_refuse_release(int built_for, int found, Error *error);

typedef struct {
    void *handle;
    int major, minor, patch; // of HIP
} RocmLibrary;

// Under ROCM_PATH if that is set. Otherwise of the release `major`, or failing that of any.
bool runtime_find_hiprtc(RocmLibrary *hiprtc, int major, Error *error);

#endif
