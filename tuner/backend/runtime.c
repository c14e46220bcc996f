#include "backend/runtime.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/module.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_HIP = 5, NEWEST_HIP = 9 };

static char *folder_under(const char *variable, const char *usual, const char *folder) {
    const char *prefix = getenv(variable);
    return formatted("%s/%s", prefix && prefix[0] ? prefix : usual, folder);
}

char *runtime_folder(const char *backend) {
    if (equal(backend, "hip"))
        return folder_under("ROCM_PATH", "/opt/rocm", "lib");
    return equal(backend, "cuda") ? folder_under("CUDA_HOME", "/usr/local/cuda", "lib64") : NULL;
}

// Without a folder, the loader searches. Major 0 is the file that has no number.
static void *open_release(const char *folder, const char *stem, int major) {
    Text path = {0};
    text_printf(&path, "%s%s%s.so", folder ? folder : "", folder ? "/" : "", stem);
    if (major)
        text_printf(&path, ".%d", major);
    void *library = dlopen(path.data, RTLD_LAZY | RTLD_LOCAL);
    text_free(&path);
    return library;
}

// The loader gives our module a library that is already in the process, if it has the right soname.
void runtime_prefer(const char *backend, const char *folder) {
    if (!folder || !equal(backend, "hip") || open_release(folder, "libamdhip64", 0))
        return;
    for (int major = NEWEST_HIP; major >= OLDEST_HIP; major--)
        if (open_release(folder, "libamdhip64", major))
            return;
}

static const char *file_of(const void *symbol) {
    Dl_info info;
    return dladdr(symbol, &info) ? info.dli_fname : "an unknown file";
}

bool runtime_is_shared(const char *backend, void *library, Error *error) {
    if (!equal(backend, "hip"))
        return true;
    char *path = installed_path("lib/gfxtune/hip.so");
    void *module = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    free(path);
    void *ours = module ? dlsym(module, "hipMalloc") : NULL, *theirs = dlsym(library, "hipMalloc");
    return !ours || !theirs || ours == theirs ||
           fail(error, EXIT_MACHINE,
                "it runs on %s and gfxtune on %s; build gfxtune against the same release of ROCm",
                file_of(theirs), file_of(ours));
}

// 0 when there is none.
static int installed_hip(void) {
    char *usual = runtime_folder("hip");
    int major = NEWEST_HIP;
    while (major >= OLDEST_HIP && !open_release(NULL, "libamdhip64", major) &&
           !open_release(usual, "libamdhip64", major))
        major--;
    free(usual);
    return major >= OLDEST_HIP ? major : 0;
}

bool runtime_refuse_release(int built_for, int found, Error *error) {
    return fail(error, EXIT_MACHINE,
                "gfxtune was built against ROCm %d, and this machine has ROCm %d; build it again "
                "here",
                built_for, found);
}

const void *runtime_load_hip_module(Error *error) {
    // The loader's message begins with the library that it missed.
    static const char missed[] = "libamdhip64.so.";
    const void *interface = module_load("hip", error);
    if (interface || !starts_with(error->text, missed))
        return interface;
    int built_for = (int)strtol(error->text + strlen(missed), NULL, 10), found = installed_hip();
    if (found && found != built_for)
        runtime_refuse_release(built_for, found, error);
    else
        error_prefix(error, "ROCm %d is not installed, or not in LD_LIBRARY_PATH", built_for);
    return NULL;
}

// The file's own name, such as libhiprtc.so.6.3.42134, is all that tells the release.
static void read_release(RocmLibrary *library, const void *symbol) {
    char *path = realpath(file_of(symbol), NULL);
    char *at = path ? strstr(file_name(path), ".so.") : NULL;
    int *parts[] = {&library->major, &library->minor, &library->patch};
    at = at ? at + strlen(".so") : NULL;
    for (size_t i = 0; at && *at == '.' && i < COUNT_OF(parts); i++)
        *parts[i] = (int)strtol(at + 1, &at, 10);
    free(path);
}

// ROCm 5 may have it only inside the runtime, and ROCm 7 has it only outside.
static bool open_hiprtc(RocmLibrary *hiprtc, const char *folder, int major) {
    static const char *const stems[] = {"libhiprtc", "libamdhip64"};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        void *handle = open_release(folder, stems[i], major);
        const void *symbol = handle ? dlsym(handle, "hiprtcCompileProgram") : NULL;
        if (symbol) {
            *hiprtc = (RocmLibrary){.handle = handle, .major = major};
            read_release(hiprtc, symbol);
            return true;
        }
    }
    return false;
}

static bool open_newest_hiprtc(RocmLibrary *hiprtc, const char *folder) {
    for (int major = NEWEST_HIP; major >= OLDEST_HIP; major--)
        if (open_hiprtc(hiprtc, folder, major))
            return true;
    return false;
}

bool runtime_find_hiprtc(RocmLibrary *hiprtc, int major, Error *error) {
    char *usual = runtime_folder("hip");
    bool found = (getenv("ROCM_PATH") && open_newest_hiprtc(hiprtc, usual)) ||
                 open_hiprtc(hiprtc, NULL, major) || open_hiprtc(hiprtc, usual, major) ||
                 open_newest_hiprtc(hiprtc, NULL) || open_newest_hiprtc(hiprtc, usual);
    free(usual);
    return found || fail(error, EXIT_MACHINE, "hiprtc was not found");
}
