// Stands in for a GPU runtime under a bundle, and prints what is asked of it. Its program runs the
// family `staged` twice. It is compiled against the runtime's own header.
#include "gfxtune_bundle.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAPS = 4, MAP_WORDS = 16 };

static int show_launch(const void *entry, const unsigned *shape, unsigned overlaps,
                       const void *stream, void **parameters) {
    if (strstr(entry, "_gfxtune")) // the family `tiled`, whose arguments come one by one
        return printf("%s grid %u %u block %u: %d %d %d %g %lx %lx %g %lx\n", (const char *)entry,
                      shape[0], shape[1], shape[3], *(int *)parameters[0], *(int *)parameters[1],
                      *(int *)parameters[2], *(float *)parameters[3], *(long *)parameters[4],
                      *(long *)parameters[5], *(float *)parameters[6], *(long *)parameters[7]) < 0;
    const long *maps = parameters[0], *words = maps + MAPS * MAP_WORDS;
    printf(
        "%s grid %u %u %u block %u %u %u shared %u overlaps %u on %p: maps %lx %lx, pointers %lx "
        "%lx %lx %lx %lx, sizes %ld %ld %ld\n",
        (const char *)entry, shape[0], shape[1], shape[2], shape[3], shape[4], shape[5], shape[6],
        overlaps, stream, maps[0], maps[MAP_WORDS], words[0], words[1], words[2], words[3],
        words[4], words[5], words[6], words[7]);
    return 0;
}

static int show_clear(size_t memory, size_t bytes, const void *stream) {
    return printf("clear %zx %zu on %p\n", memory, bytes, stream) < 0;
}

#ifdef GFXTUNE_BUNDLE_CUDA
#include <cuda.h>

static CUcontext current;

// clang-format off
CUresult cuInit(unsigned flags) { return 0; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = ordinal; }
CUresult cuDeviceGetName(char *name, int size, CUdevice device) { return *name = 0; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { return !(*context = (CUcontext)&current); }
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return 0; }
CUresult cuCtxGetCurrent(CUcontext *context) { return *context = current, 0; }
CUresult cuCtxPushCurrent(CUcontext context) { return !(current = context); }
CUresult cuCtxPopCurrent(CUcontext *context) { return current = NULL, 0; }
CUresult cuModuleLoadData(CUmodule *module, const void *code) { return !current || memcmp(code, "\177ELF", 4); }
CUresult cuModuleUnload(CUmodule module) { return 0; }
CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name) { return !(*kernel = (CUfunction)name); }
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction kernel) { return *value = 0; }
CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute attribute, int value) { return value != 227 << 10; }
CUresult cuMemsetD8Async(CUdeviceptr memory, unsigned char byte, size_t count, CUstream stream) { return show_clear(memory, count, stream); }
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t count, CUstream stream) { return 1; }
// clang-format on

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    *value = attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
                 ? atoi(getenv("CUS"))
                 : 9 * (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    return 0;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
                                void *memory, const cuuint64_t *extents, const cuuint64_t *strides,
                                const cuuint32_t *box, const cuuint32_t *steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    printf("map type %d extents %lu %lu %lu strides %lu %lu box %u %u %u swizzle %d\n", type,
           extents[0], extents[1], extents[2], strides[0], strides[1], box[0], box[1], box[2],
           swizzle);
    memcpy(map, &memory, sizeof memory);
    return (uintptr_t)map % 64;
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
                                 void *memory, const cuuint64_t *extents, const cuuint64_t *strides,
                                 const int *first, const int *last, cuuint32_t channels,
                                 cuuint32_t pixels, const cuuint32_t *steps,
                                 CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                 CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
    printf("windows extents %lu %lu %lu %lu strides %lu %lu %lu from %d %d to %d %d steps %u %u "
           "box %u %u\n",
           extents[0], extents[1], extents[2], extents[3], strides[0], strides[1], strides[2],
           first[0], first[1], last[0], last[1], steps[1], steps[2], channels, pixels);
    if (rank == 5)
        printf("volumes %lu stride %lu from %d to %d steps %u %u\n", extents[4], strides[3],
               first[2], last[2], steps[3], steps[4]);
    return rank != 4 && rank != 5;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction kernel, void **parameters,
                          void **extra) {
    return !current ||
           show_launch(kernel, &config->gridDimX, config->numAttrs, config->hStream, parameters);
}

#else
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

static int current = 1;

// clang-format off
hipError_t hipGetDevice(int *ordinal) { return *ordinal = current, 0; }
hipError_t hipSetDevice(int ordinal) { return current = ordinal, 0; }
hipError_t hipGetLastError(void) { return 0; }
hipError_t hipModuleLoadData(hipModule_t *module, const void *code) { return current || memcmp(code, "\177ELF", 4); }
hipError_t hipModuleUnload(hipModule_t module) { return 0; }
hipError_t hipModuleGetFunction(hipFunction_t *kernel, hipModule_t module, const char *name) { return !(*kernel = (hipFunction_t)name); }
hipError_t hipMemsetD8Async(void *memory, unsigned char byte, size_t count, hipStream_t stream) { return show_clear((size_t)memory, count, stream); }
// clang-format on

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int ordinal) {
    *properties = (hipDeviceProp_t){.gcnArchName = "gfx90a:sramecc+:xnack-",
                                    .multiProcessorCount = atoi(getenv("CUS"))};
    return ordinal;
}

hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned gx, unsigned gy, unsigned gz,
                                 unsigned bx, unsigned by, unsigned bz, unsigned shared,
                                 hipStream_t stream, void **parameters, void **extra) {
    return current ||
           show_launch(kernel, (unsigned[]){gx, gy, gz, bx, by, bz, shared}, 0, stream, parameters);
}
#endif

int main(int argc, char **argv) {
    int flag = strcmp(argv[argc - 1], "named") == 0 ? GFXTUNE_SAME_NAME : GFXTUNE_NEAREST_CUS;
    gfxtune_bundle *bundle;
    gfxtune_status status = gfxtune_bundle_open(&bundle, 0, argc > 1 ? flag : 0);
    for (long offset = 0; !status && offset <= 4; offset += 4) {
        gfxtune_gemm problem = {.m = 64 + offset, .n = 48, .k = 16};
        gfxtune_gemm_buffers buffers = {(char *)0xa00 + offset, (void *)0xb00,
                                        .out = (void *)0xd00};
        status = gfxtune_run_gemm(bundle, &problem, &buffers, (void *)0x1000, 4096, (void *)0x5);
    }
    gfxtune_bundle_close(bundle);
    puts(gfxtune_status_text(status));
    return (int)status;
}
