// The HIP runtime and hipRAND, by name, over the CUDA driver and cuRAND.
#ifndef GFXTUNE_BACKEND_GPU_HIP_ON_CUDA_H
#define GFXTUNE_BACKEND_GPU_HIP_ON_CUDA_H

#include "backend/backend.h"

#include <cuda.h>
#include <curand.h>
#include <stdio.h>

typedef CUresult hipError_t;
typedef CUdevice_attribute hipDeviceAttribute_t;
typedef CUdeviceptr hipDeviceptr_t;
typedef CUevent hipEvent_t;
typedef CUfunction hipFunction_t;
typedef CUgraph hipGraph_t;
typedef CUgraphExec hipGraphExec_t;
typedef CUmodule hipModule_t;
typedef CUstream hipStream_t;
typedef curandGenerator_t hiprandGenerator_t;
typedef curandStatus_t hiprandStatus_t;

#define hipSuccess CUDA_SUCCESS
#define hipErrorOutOfMemory CUDA_ERROR_OUT_OF_MEMORY
#define hipDeviceAttributeL2CacheSize CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE
#define hipDeviceAttributeMultiprocessorCount CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
#define hipDeviceAttributeWarpSize CU_DEVICE_ATTRIBUTE_WARP_SIZE
#define hipStreamCaptureModeRelaxed CU_STREAM_CAPTURE_MODE_RELAXED
#define hipStreamNonBlocking CU_STREAM_NON_BLOCKING

#define hipDeviceGetAttribute cuDeviceGetAttribute
#define hipDeviceGetName cuDeviceGetName
#define hipDeviceGetPCIBusId cuDeviceGetPCIBusId
#define hipDeviceTotalMem cuDeviceTotalMem
#define hipDriverGetVersion cuDriverGetVersion
#define hipEventCreateWithFlags cuEventCreate
#define hipEventElapsedTime cuEventElapsedTime
#define hipEventRecord cuEventRecord
#define hipEventSynchronize cuEventSynchronize
#define hipFree(memory) cuMemFree((CUdeviceptr)(memory))
#define hipGetDeviceCount cuDeviceGetCount
#define hipGraphDestroy cuGraphDestroy
#define hipGraphExecDestroy cuGraphExecDestroy
#define hipGraphInstantiateWithFlags cuGraphInstantiateWithFlags
#define hipGraphLaunch cuGraphLaunch
#define hipInit cuInit
#define hipMalloc(memory, bytes) cuMemAlloc((CUdeviceptr *)(memory), bytes)
#define hipMemGetInfo cuMemGetInfo
#define hipMemcpyDtoDAsync cuMemcpyDtoDAsync
#define hipMemcpyDtoHAsync cuMemcpyDtoHAsync
#define hipMemcpyHtoDAsync cuMemcpyHtoDAsync
#define hipMemsetD8Async cuMemsetD8Async
#define hipModuleGetFunction cuModuleGetFunction
#define hipModuleLaunchKernel cuLaunchKernel
#define hipModuleLoadData cuModuleLoadData
#define hipModuleUnload cuModuleUnload
#define hipStreamBeginCapture cuStreamBeginCapture
#define hipStreamCreateWithFlags cuStreamCreate
#define hipStreamEndCapture cuStreamEndCapture
#define hipStreamSynchronize cuStreamSynchronize

#define HIPRAND_RNG_PSEUDO_PHILOX4_32_10 CURAND_RNG_PSEUDO_PHILOX4_32_10
#define HIPRAND_STATUS_SUCCESS CURAND_STATUS_SUCCESS
#define hiprandCreateGenerator curandCreateGenerator
#define hiprandGenerate curandGenerate
#define hiprandSetGeneratorOffset curandSetGeneratorOffset
#define hiprandSetPseudoRandomGeneratorSeed curandSetPseudoRandomGeneratorSeed
#define hiprandSetStream curandSetStream

static inline const char *hipGetErrorString(hipError_t status) {
    const char *text = NULL;
    return cuGetErrorString(status, &text) == CUDA_SUCCESS ? text : "unknown error";
}

// The primary context is the one that cuRAND and cuBLASLt use.
static inline hipError_t hipSetDevice(int ordinal) {
    CUcontext context = NULL;
    hipError_t status = cuDevicePrimaryCtxRetain(&context, ordinal);
    return status == hipSuccess ? cuCtxSetCurrent(context) : status;
}

#define VENDOR_API "CUDA"
#define VENDOR_RANDOM "cuRAND"
#define VENDOR_COPIES_IMAGES true
#define VENDOR_TIMING_EVENT CU_EVENT_DEFAULT
#define VENDOR_SHARED_LIMIT CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
#define VENDOR_MODULE_VERSION_FILE "/sys/module/nvidia/version"

static inline hipError_t vendor_arch(int ordinal, char *arch, size_t size) {
    int major = 0, minor = 0;
    hipError_t status =
        cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, ordinal);
    if (status == hipSuccess)
        status =
            cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, ordinal);
    snprintf(arch, size, "sm_%d%d", major, minor);
    return status;
}

// The driver keeps no error.
static inline void vendor_forget_error(void) {}

#define vendor_upload_graph cuGraphUpload

static inline hipError_t vendor_allow_shared(hipFunction_t kernel, unsigned bytes) {
    return cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)bytes);
}

#if CUDA_VERSION >= 12030
#define VENDOR_HAS_COPY_ENGINE

static inline hipError_t vendor_launch_overlapped(hipFunction_t kernel, const LaunchShape *shape,
                                                  hipStream_t stream, void **arguments) {
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig config = {
        shape->grid[0],  shape->grid[1],      shape->grid[2], shape->block[0], shape->block[1],
        shape->block[2], shape->shared_bytes, stream,         &overlap,        1};
    return cuLaunchKernelEx(&config, kernel, arguments, NULL);
}

// The engine only moves bytes, so any type of the right size will do.
static inline hipError_t vendor_encode_tensor_map(void *map, void *memory,
                                                  const TensorMapShape *shape) {
    static const CUtensorMapDataType types[] = {
        CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16,
        CU_TENSOR_MAP_DATA_TYPE_UINT32, CU_TENSOR_MAP_DATA_TYPE_UINT64};
    static const CUtensorMapSwizzle swizzles[] = {
        CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_SWIZZLE_64B,
        CU_TENSOR_MAP_SWIZZLE_128B};
    CUtensorMapDataType type = types[__builtin_ctzl((unsigned long)shape->element_bytes)];
    CUtensorMapSwizzle swizzle = swizzles[__builtin_ctzl((unsigned long)shape->swizzle_bytes / 16)];
    const int64_t *pitch = shape->stride_bytes;
    cuuint64_t extents[] = {shape->extents[0], shape->extents[1], shape->extents[2],
                            shape->layers ? shape->layers : shape->images, shape->images};
    cuuint64_t strides[] = {pitch[0], pitch[1], pitch[1] * extents[2],
                            pitch[1] * extents[2] * extents[3]};
    cuuint32_t box[] = {shape->box[0], shape->box[1], shape->box[2]};
    cuuint32_t steps[] = {1, shape->steps[0], shape->steps[1], shape->layers ? shape->steps[2] : 1,
                          1};
    int first[] = {shape->first[0], shape->first[1], shape->first[2]};
    int last[] = {shape->last[0], shape->last[1], shape->last[2]};
    if (shape->images)
        return cuTensorMapEncodeIm2col(
            map, type, shape->layers ? 5 : 4, memory, extents, strides, first, last, box[0], box[1],
            steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
            CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return cuTensorMapEncodeTiled(map, type, TENSOR_MAP_RANK, memory, extents, strides, box, steps,
                                  CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                                  CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                  CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}
#endif

// The driver serves programs of every earlier release.
static inline bool vendor_matches_build(Error *error) {
    (void)error;
    return true;
}

static inline void vendor_explain_absence(Error *error) {
    (void)error;
}

#endif
