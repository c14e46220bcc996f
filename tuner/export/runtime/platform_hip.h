// AMD's GPUs, through the HIP runtime.
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>

enum { GFXTUNE_NEEDS_SAME_NAME = 0 };

typedef int gfxtune_context; // the device's ordinal
typedef hipModule_t gfxtune_module;
typedef hipFunction_t gfxtune_kernel;

// ROCm 7 keeps an error until it is read, and the program would take ours for its own.
static int gfxtune_succeeded(hipError_t status) {
    if (status != hipSuccess)
        (void)hipGetLastError();
    return status == hipSuccess;
}

static int gfxtune_attach(gfxtune_context *context, int ordinal, gfxtune_card *card) {
    hipDeviceProp_t properties;
    if (!gfxtune_succeeded(hipGetDeviceProperties(&properties, ordinal)))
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
    return gfxtune_succeeded(hipGetDevice(previous)) &&
           (*previous == context || gfxtune_succeeded(hipSetDevice(context)));
}

static void gfxtune_leave(gfxtune_context context, gfxtune_context previous) {
    if (previous != context)
        (void)gfxtune_succeeded(hipSetDevice(previous));
}

static int gfxtune_load(const gfxtune_code *code, gfxtune_module *module) {
    return gfxtune_succeeded(hipModuleLoadData(module, code->bytes));
}

static void gfxtune_unload(gfxtune_module module) {
    (void)gfxtune_succeeded(hipModuleUnload(module));
}

static int gfxtune_resolve(gfxtune_module module, const char *entry, int64_t shared_limit,
                           gfxtune_kernel *kernel) {
    (void)shared_limit;
    return gfxtune_succeeded(hipModuleGetFunction(kernel, module, entry));
}

static int gfxtune_clear(void *memory, int64_t bytes, void *stream) {
    return gfxtune_succeeded(hipMemsetD8Async(memory, 0, (size_t)bytes, (hipStream_t)stream));
}

#ifdef GFXTUNE_COPIES_C
static int gfxtune_copy(void *to, const void *from, int64_t bytes, void *stream) {
    return gfxtune_succeeded(
        hipMemcpyDtoDAsync(to, (void *)from, (size_t)bytes, (hipStream_t)stream));
}
#endif

static int gfxtune_encode(void *encoded, const void *memory, const gfxtune_map *map) {
    (void)encoded, (void)memory, (void)map;
    return 0;
}

static int gfxtune_start(gfxtune_kernel kernel, const gfxtune_launch *launch,
                         gfxtune_arguments *arguments, void *stream) {
    void *parameters[GFXTUNE_PASSED];
    gfxtune_point_at(arguments, parameters);
    const int64_t *grid = launch->grid, *block = launch->block;
    return gfxtune_succeeded(hipModuleLaunchKernel(
        kernel, (unsigned)grid[0], (unsigned)grid[1], (unsigned)grid[2], (unsigned)block[0],
        (unsigned)block[1], (unsigned)block[2], (unsigned)launch->shared_bytes, (hipStream_t)stream,
        parameters, NULL));
}
