// AMD's GPUs, through the HIP runtime.
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>

enum { GFXTUNE_NEEDS_SAME_NAME = 0 };

typedef int gfxtune_context; // the device's ordinal
typedef hipModule_t gfxtune_module;
typedef hipFunction_t gfxtune_kernel;

static int gfxtune_attach(gfxtune_context *context, int ordinal, gfxtune_card *card) {
    hipDeviceProp_t properties;
    if (hipGetDeviceProperties(&properties, ordinal) != hipSuccess)
        return 0;
    *context = ordinal;
    snprintf(card->arch, sizeof card->arch, "%s", properties.gcnArchName);
    snprintf(card->name, sizeof card->name, "%s", properties.name);
    card->count = properties.multiProcessorCount;
    return 1;
}

static void gfxtune_detach(gfxtune_context context) {
    (void)context;
}

static int gfxtune_enter(gfxtune_context context, gfxtune_context *previous) {
    return hipGetDevice(previous) == hipSuccess &&
           (*previous == context || hipSetDevice(context) == hipSuccess);
}

static void gfxtune_leave(gfxtune_context context, gfxtune_context previous) {
    if (previous != context)
        (void)hipSetDevice(previous);
}

static int gfxtune_load(const gfxtune_code *code, gfxtune_module *module) {
    return hipModuleLoadData(module, code->bytes) == hipSuccess;
}

static void gfxtune_unload(gfxtune_module module) {
    (void)hipModuleUnload(module);
}

static int gfxtune_resolve(gfxtune_module module, const char *entry, int64_t shared_limit,
                           gfxtune_kernel *kernel) {
    (void)shared_limit;
    if (hipModuleGetFunction(kernel, module, entry) == hipSuccess)
        return 1;
    (void)hipGetLastError(); // or the program would take it for its own
    return 0;
}

static int gfxtune_clear(void *memory, int64_t bytes, void *stream) {
    return hipMemsetD8Async(memory, 0, (size_t)bytes, (hipStream_t)stream) == hipSuccess;
}

static int gfxtune_encode(void *encoded, const void *memory, const gfxtune_map *map) {
    (void)encoded, (void)memory, (void)map;
    return 0;
}

static int gfxtune_start(gfxtune_kernel kernel, const gfxtune_launch *launch,
                         gfxtune_arguments *arguments, void *stream) {
    void *parameters[] = {arguments};
    const int64_t *grid = launch->grid, *block = launch->block;
    return hipModuleLaunchKernel(kernel, (unsigned)grid[0], (unsigned)grid[1], (unsigned)grid[2],
                                 (unsigned)block[0], (unsigned)block[1], (unsigned)block[2],
                                 (unsigned)launch->shared_bytes, (hipStream_t)stream, parameters,
                                 NULL) == hipSuccess;
}
