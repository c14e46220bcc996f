// The little that the example needs of each runtime. Any failure ends the program.
#ifndef EXAMPLE_DEVICE_H
#define EXAMPLE_DEVICE_H

#include "gfxtune_bundle.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) ((call) ? (fprintf(stderr, "%s failed\n", #call), exit(3)) : (void)0)

#if defined(GFXTUNE_BUNDLE_CUDA)
#include <cuda.h>

static void *open_stream(void) {
    CUcontext context;
    CUstream stream;
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    return stream;
}

static void *device_memory(size_t bytes) {
    CUdeviceptr memory;
    CHECK(cuMemAlloc(&memory, bytes));
    return (void *)memory;
}

#define COPY(to, from, bytes) CHECK(cuMemcpy((CUdeviceptr)(to), (CUdeviceptr)(from), bytes))
#define WAIT(stream) CHECK(cuStreamSynchronize(stream))

typedef CUgraph Graph;
typedef CUgraphExec Replay;
typedef CUevent Event;
#define GPU(call) cu##call
#define CAPTURE_MODE CU_STREAM_CAPTURE_MODE_GLOBAL
#define CREATE_EVENT(event) cuEventCreate(event, CU_EVENT_DEFAULT)

#elif defined(GFXTUNE_BUNDLE_HIP)
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

static void *open_stream(void) {
    hipStream_t stream;
    CHECK(hipStreamCreate(&stream));
    return stream;
}

static void *device_memory(size_t bytes) {
    void *memory;
    CHECK(hipMalloc(&memory, bytes));
    return memory;
}

#define COPY(to, from, bytes) CHECK(hipMemcpy(to, from, bytes, hipMemcpyDefault))
#define WAIT(stream) CHECK(hipStreamSynchronize(stream))

typedef hipGraph_t Graph;
typedef hipGraphExec_t Replay;
typedef hipEvent_t Event;
#define GPU(call) hip##call
#define CAPTURE_MODE hipStreamCaptureModeGlobal
#define CREATE_EVENT(event) hipEventCreate(event)

#else
static void *open_stream(void) {
    return NULL;
}

static void *device_memory(size_t bytes) {
    void *memory = malloc(bytes ? bytes : 1);
    CHECK(!memory);
    return memory;
}

#define COPY(to, from, bytes) memcpy(to, from, bytes)
#define WAIT(stream) (void)(stream)
#endif

#endif
