// NVIDIA's GPUs, through the driver of CUDA 12.3 or later. The primary context is the runtime's, so
// its pointers and streams serve.
#include <cuda.h>

enum { GFXTUNE_NEEDS_SAME_NAME = 0 };

typedef struct {
    CUdevice device;
    CUcontext primary;
} gfxtune_context;
typedef CUmodule gfxtune_module;
typedef CUfunction gfxtune_kernel;

static int gfxtune_attach(gfxtune_context *context, int ordinal, gfxtune_card *card) {
    int major = 0, minor = 0;
    CUdevice device;
    if (cuInit(0) || cuDeviceGet(&device, ordinal) ||
        cuDeviceGetName(card->name, sizeof card->name, device) ||
        cuDeviceGetAttribute(&card->count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device) ||
        cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) ||
        cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))
        return 0;
    snprintf(card->arch, sizeof card->arch, "sm_%d%d", major, minor);
    context->device = device;
    return !cuDevicePrimaryCtxRetain(&context->primary, device);
}

static void gfxtune_detach(gfxtune_context context) {
    (void)cuDevicePrimaryCtxRelease(context.device);
}

static int gfxtune_enter(gfxtune_context context, gfxtune_context *previous) {
    return !cuCtxGetCurrent(&previous->primary) &&
           (previous->primary == context.primary || !cuCtxPushCurrent(context.primary));
}

static void gfxtune_leave(gfxtune_context context, gfxtune_context previous) {
    if (previous.primary != context.primary)
        (void)cuCtxPopCurrent(&previous.primary);
}

static int gfxtune_load(const gfxtune_code *code, gfxtune_module *module) {
    return !cuModuleLoadData(module, code->bytes);
}

static void gfxtune_unload(gfxtune_module module) {
    (void)cuModuleUnload(module);
}

// Allowing all the shared memory now spares each call from changing what other threads use.
static int gfxtune_resolve(gfxtune_module module, const char *entry, int64_t shared_limit,
                           gfxtune_kernel *kernel) {
    int fixed = 0;
    return !cuModuleGetFunction(kernel, module, entry) &&
           !cuFuncGetAttribute(&fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, *kernel) &&
           !cuFuncSetAttribute(*kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                               (int)shared_limit - fixed);
}

static int gfxtune_clear(void *memory, int64_t bytes, void *stream) {
    return !cuMemsetD8Async((CUdeviceptr)(uintptr_t)memory, 0, (size_t)bytes, (CUstream)stream);
}

#ifdef GFXTUNE_COPIES_C
static int gfxtune_copy(void *to, const void *from, int64_t bytes, void *stream) {
    return !cuMemcpyDtoDAsync((CUdeviceptr)(uintptr_t)to, (CUdeviceptr)(uintptr_t)from,
                              (size_t)bytes, (CUstream)stream);
}
#endif

// TMA only moves bytes, so any type of the right size will do.
static int gfxtune_encode(void *encoded, const void *memory, const gfxtune_map *map) {
    static const CUtensorMapDataType types[] = {
        CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16,
        CU_TENSOR_MAP_DATA_TYPE_UINT32, CU_TENSOR_MAP_DATA_TYPE_UINT64};
    static const CUtensorMapSwizzle swizzles[] = {
        CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_SWIZZLE_64B,
        CU_TENSOR_MAP_SWIZZLE_128B};
    CUtensorMapDataType type = types[__builtin_ctz((unsigned)map->element_bytes)];
    CUtensorMapSwizzle swizzle = swizzles[__builtin_ctz((unsigned)map->swizzle_bytes / 16)];
    cuuint64_t extents[5] = {0, 0, 0, (cuuint64_t)map->layers}, strides[4];
    cuuint32_t rank = map->layers ? 5 : 4, box[3], steps[5] = {1};
    int first[3], last[3];
    for (int axis = 0; axis < 3; axis++) {
        extents[axis] = (cuuint64_t)map->extents[axis];
        strides[axis] = axis < 2 ? (cuuint64_t)(map->strides[axis] * map->element_bytes)
                                 : strides[1] * extents[2];
        box[axis] = (cuuint32_t)map->box[axis];
        first[axis] = (int)map->first[axis];
        last[axis] = (int)map->last[axis];
        steps[axis + 1] = (cuuint32_t)map->steps[axis];
    }
    extents[rank - 1] = (cuuint64_t)map->images;
    strides[3] = strides[2] * extents[3];
    steps[rank - 1] = 1;
    if (map->images)
        return !cuTensorMapEncodeIm2col(
            (CUtensorMap *)encoded, type, rank, (void *)memory, extents, strides, first, last,
            box[0], box[1], steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
            CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return !cuTensorMapEncodeTiled((CUtensorMap *)encoded, type, 3, (void *)memory, extents,
                                   strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                                   CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                   CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

static int gfxtune_start(gfxtune_kernel kernel, const gfxtune_launch *launch,
                         gfxtune_arguments *arguments, void *stream) {
    void *parameters[GFXTUNE_PASSED];
    gfxtune_point_at(arguments, parameters);
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig config = {.gridDimX = (unsigned)launch->grid[0],
                             .gridDimY = (unsigned)launch->grid[1],
                             .gridDimZ = (unsigned)launch->grid[2],
                             .blockDimX = (unsigned)launch->block[0],
                             .blockDimY = (unsigned)launch->block[1],
                             .blockDimZ = (unsigned)launch->block[2],
                             .sharedMemBytes = (unsigned)launch->shared_bytes,
                             .hStream = (CUstream)stream,
                             .attrs = &overlap,
                             .numAttrs = (unsigned)launch->overlaps};
    return !cuLaunchKernelEx(&config, kernel, parameters, NULL);
}
