// A libamdhip64 that runs no kernel, for ROCm's real libraries to stand on. It reports one card,
// gives host memory, and logs each launch. Like ROCm 7's, it keeps an error until that is read.
//
//   IDLE_DEVICE    "gcnArchName/multiprocessors"
//   IDLE_LAUNCHES  a file that gets the name of each kernel that is launched
//   IDLE_REFUSES   the name of a kernel whose launches fail
//
// A kernel's time is made up from its name, so that one solution is steadily faster than another.
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HEADER_BYTES = 4096, LARGEST_TOUCHED = 64 << 20 };
static const size_t memory_bytes = (size_t)16 << 30;

static _Thread_local hipError_t kept_error;
static double now_us, *recording;

static hipError_t keep(hipError_t status) {
    return kept_error = status;
}

hipError_t hipGetLastError(void) {
    hipError_t status = kept_error;
    kept_error = hipSuccess;
    return status;
}

const char *hipGetErrorString(hipError_t status) {
    return status == hipSuccess ? "no error" : "the idle runtime refused";
}

const char *hipGetErrorName(hipError_t status) {
    return hipGetErrorString(status);
}

// These have nothing to do. The assembler's name keeps them clear of the header's prototypes.
#define SUCCEEDS(name)                                                                             \
    hipError_t idle_##name(void) __asm__(#name);                                                   \
    hipError_t idle_##name(void) {                                                                 \
        return hipSuccess;                                                                         \
    }

SUCCEEDS(hipInit)
SUCCEEDS(hipSetDevice)
SUCCEEDS(hipDeviceSynchronize)
SUCCEEDS(hipExtGetLastError)
SUCCEEDS(hipStreamSynchronize)
SUCCEEDS(hipStreamQuery)
SUCCEEDS(hipStreamDestroy)
SUCCEEDS(hipStreamWaitEvent)
SUCCEEDS(hipGetStreamDeviceId)
SUCCEEDS(hipEventSynchronize)
SUCCEEDS(hipModuleUnload)
SUCCEEDS(hipGraphDestroy)
SUCCEEDS(hipGraphExecDestroy)
SUCCEEDS(hipMemPoolTrimTo)
SUCCEEDS(hipDeviceGetDefaultMemPool)
SUCCEEDS(hipMemcpy2D)
SUCCEEDS(hipMemcpy2DAsync)
SUCCEEDS(hipLaunchHostFunc)
SUCCEEDS(hipModuleLaunchCooperativeKernel)
SUCCEEDS(hipPointerGetAttributes)
SUCCEEDS(hipEventDestroy)
SUCCEEDS(__hipRegisterFatBinary)
SUCCEEDS(__hipUnregisterFatBinary)
SUCCEEDS(__hipPushCallConfiguration)
SUCCEEDS(__hipPopCallConfiguration)

// These give a value through their first parameter.
#define GIVES(name, Type, value)                                                                   \
    hipError_t idle_##name(__typeof__(Type) *result) __asm__(#name);                               \
    hipError_t idle_##name(__typeof__(Type) *result) {                                             \
        *result = (value);                                                                         \
        return hipSuccess;                                                                         \
    }

GIVES(hipGetDevice, int, 0)
GIVES(hipGetDeviceCount, int, 1)
GIVES(hipRuntimeGetVersion, int, HIP_VERSION)
GIVES(hipDriverGetVersion, int, HIP_VERSION)
GIVES(hipDeviceTotalMem, size_t, memory_bytes)
GIVES(hipDeviceGetName, char, '\0')
GIVES(hipDeviceGetPCIBusId, char, '\0')
GIVES(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, int, 1)
GIVES(hipOccupancyMaxActiveBlocksPerMultiprocessor, int, 1)
GIVES(hipStreamCreateWithFlags, void *, &now_us)
GIVES(hipModuleLoad, void *, &now_us)
GIVES(hipModuleLoadData, void *, &now_us)
GIVES(hipEventCreate, void *, calloc(1, sizeof(double)))
GIVES(hipEventCreateWithFlags, void *, calloc(1, sizeof(double)))

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int ordinal) {
    const char *given = getenv("IDLE_DEVICE"), *card = given ? given : "gfx942:sramecc+:xnack-/304";
    *properties = (hipDeviceProp_t){
        .totalGlobalMem = memory_bytes,
        .sharedMemPerBlock = 64 << 10,
        .maxSharedMemoryPerMultiProcessor = 64 << 10,
        .warpSize = strncmp(card, "gfx9", 4) == 0 ? 64 : 32,
        .maxThreadsPerBlock = 1024,
        .maxThreadsPerMultiProcessor = 2048,
        .maxGridSize = {INT32_MAX, 65536, 65536},
        .clockRate = 2100000,
        .memoryClockRate = 1300000,
        .memoryBusWidth = 8192,
        .l2CacheSize = 4 << 20,
        .multiProcessorCount = (int)strtol(strchr(card, '/') + 1, NULL, 10),
    };
    memcpy(properties->gcnArchName, card, strcspn(card, "/"));
    return ordinal == 0 ? hipSuccess : keep(hipErrorInvalidDevice);
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int ordinal) {
    hipDeviceProp_t card;
    hipError_t status = hipGetDeviceProperties(&card, ordinal);
    switch (attribute) {
    case hipDeviceAttributeMultiprocessorCount:
    case hipDeviceAttributePhysicalMultiProcessorCount:
        *value = card.multiProcessorCount;
        break;
    case hipDeviceAttributeWarpSize:
        *value = card.warpSize;
        break;
    case hipDeviceAttributeL2CacheSize:
        *value = card.l2CacheSize;
        break;
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
        *value = (int)card.sharedMemPerBlock;
        break;
    default:
        *value = 1;
    }
    return status;
}

hipError_t hipMemGetInfo(size_t *available, size_t *total) {
    *available = *total = memory_bytes;
    return hipSuccess;
}

hipError_t hipMalloc(void **memory, size_t bytes) {
    size_t *header = mmap(NULL, HEADER_BYTES + bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (header == MAP_FAILED)
        return keep(hipErrorOutOfMemory);
    *header = bytes;
    *memory = (char *)header + HEADER_BYTES;
    return hipSuccess;
}

hipError_t hipMemPtrGetInfo(void *memory, size_t *bytes) {
    (void)memory;
    *bytes = memory_bytes;
    return hipSuccess;
}

hipError_t hipFree(void *memory) {
    size_t *header = memory ? (size_t *)((char *)memory - HEADER_BYTES) : NULL;
    if (header)
        munmap(header, HEADER_BYTES + *header);
    return hipSuccess;
}

hipError_t hipMemset(void *to, int byte, size_t bytes) {
    if (bytes <= LARGEST_TOUCHED && !recording)
        memset(to, byte, bytes);
    return hipSuccess;
}

hipError_t hipMemcpy(void *to, const void *from, size_t bytes, hipMemcpyKind kind) {
    (void)kind;
    if (bytes <= LARGEST_TOUCHED && !recording)
        memmove(to, from, bytes);
    return hipSuccess;
}

// Another name for a function, whose further parameters do not matter here.
#define ALIAS(name, target) __asm__(".globl " #name "\n.set " #name ", " #target);

ALIAS(hipMallocAsync, hipMalloc)
ALIAS(hipHostMalloc, hipMalloc)
ALIAS(hipFreeAsync, hipFree)
ALIAS(hipHostFree, hipFree)
ALIAS(hipMemsetAsync, hipMemset)
ALIAS(hipMemsetD8Async, hipMemset)
ALIAS(hipMemcpyAsync, hipMemcpy)
ALIAS(hipMemcpyWithStream, hipMemcpy)
ALIAS(hipMemcpyDtoDAsync, hipMemcpy)
ALIAS(hipMemcpyDtoHAsync, hipMemcpy)
ALIAS(hipMemcpyHtoDAsync, hipMemcpy)

// A function's handle is its name.
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    (void)module;
    *function = (hipFunction_t)strdup(name);
    return hipSuccess;
}

static void take_time(double microseconds) {
    *(recording ? recording : &now_us) += microseconds;
}

static hipError_t launch(const char *name) {
    const char *refused = getenv("IDLE_REFUSES"), *path = getenv("IDLE_LAUNCHES");
    if (refused && strcmp(name, refused) == 0)
        return keep(hipErrorInvalidValue);
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s\n", name);
        fclose(log);
    }
    uint32_t hash = 0;
    for (; *name; name++)
        hash = 31 * hash + (unsigned char)*name;
    take_time(100 + hash % 4001);
    return hipSuccess;
}

hipError_t launch_from_module(const char *name) __asm__("hipModuleLaunchKernel");
hipError_t launch_from_module(const char *name) {
    return launch(name);
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    (void)stream;
    if (event)
        *(double *)event = now_us;
    return hipSuccess;
}

// MIOpen's Find times its kernels by the two events.
hipError_t launch_between_events(const char *name, uint32_t x, uint32_t y, uint32_t z,
                                 uint32_t block_x, uint32_t block_y, uint32_t block_z,
                                 size_t shared_bytes, hipStream_t stream, void **arguments,
                                 void **extra, hipEvent_t start,
                                 hipEvent_t stop) __asm__("hipExtModuleLaunchKernel");
hipError_t launch_between_events(const char *name, uint32_t x, uint32_t y, uint32_t z,
                                 uint32_t block_x, uint32_t block_y, uint32_t block_z,
                                 size_t shared_bytes, hipStream_t stream, void **arguments,
                                 void **extra, hipEvent_t start, hipEvent_t stop) {
    (void)x, (void)y, (void)z, (void)block_x, (void)block_y, (void)block_z;
    (void)shared_bytes, (void)arguments, (void)extra;
    (void)hipEventRecord(start, stream);
    hipError_t status = launch(name);
    (void)hipEventRecord(stop, stream);
    return status;
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop) {
    *milliseconds = (float)((*(double *)stop - *(double *)start) / 1e3);
    return hipSuccess;
}

// A library's own kernels are launched by the address of a stub, which it registers with a name.
static struct {
    const void *stub;
    const char *name;
} registered[1 << 16];
static size_t registered_count;

void register_function(void *binary, const void *stub,
                       const char *name) __asm__("__hipRegisterFunction");
void register_function(void *binary, const void *stub, const char *name) {
    (void)binary;
    if (registered_count < sizeof registered / sizeof *registered) {
        registered[registered_count].stub = stub;
        registered[registered_count++].name = name;
    }
}

hipError_t launch_registered(const void *stub) __asm__("hipLaunchKernel");
hipError_t launch_registered(const void *stub) {
    for (size_t i = 0; i < registered_count; i++)
        if (registered[i].stub == stub)
            return launch(registered[i].name);
    return keep(hipErrorInvalidDeviceFunction);
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags) {
    (void)stream;
    *flags = hipStreamNonBlocking;
    return hipSuccess;
}

// A graph is the time that its kernels take.
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
    (void)stream, (void)mode;
    recording = calloc(1, sizeof *recording);
    return hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
    (void)stream;
    *status = recording ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
    return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
    (void)stream;
    *graph = (hipGraph_t)recording;
    recording = NULL;
    return hipSuccess;
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph,
                                        unsigned long long flags) {
    (void)flags;
    *executable = (hipGraphExec_t)graph;
    return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
    (void)stream;
    take_time(*(double *)executable);
    return hipSuccess;
}
