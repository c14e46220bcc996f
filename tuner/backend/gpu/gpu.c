// The GPU backend, written against the HIP runtime and hipRAND. It is built twice: as the `hip`
// module against ROCm, and as the `cuda` module through a header that maps the names.
#include "backend/backend.h"
#include "backend/crash_note.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/module.h"

#ifdef GFXTUNE_ON_CUDA
#include "backend/gpu/hip_on_cuda.h"
#else
#include "backend/gpu/hip_on_rocm.h"
#endif

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// ROCm's runtime goes on reading a module's image after it has loaded it.
typedef struct {
    hipModule_t module;
    void *image;
} KeptImage;

static struct {
    hipStream_t stream, other_stream;
    hipEvent_t starts[CLOCK_COUNT], stops[CLOCK_COUNT];
    hiprandGenerator_t generator;
    bool has_generated;
    KeptImage *images;
    size_t image_count;
} gpu;

// ROCm 7 keeps an error until it is read, and the next library to launch takes it for its own. It
// may be ours, one that we ignored or a provider's, so every call that is checked clears it.
static bool check(hipError_t status, const char *doing, Error *error) {
    vendor_forget_error();
    if (status == hipSuccess)
        return true;
    error_set(error, EXIT_MACHINE, "%s: %s (" VENDOR_API " error %d)", doing,
              hipGetErrorString(status), (int)status);
    error->out_of_memory = status == hipErrorOutOfMemory;
    return false;
}

static bool check_random(hiprandStatus_t status, Error *error) {
    return status == HIPRAND_STATUS_SUCCESS ||
           fail(error, EXIT_MACHINE, VENDOR_RANDOM " failed with status %d", (int)status);
}

static int count_devices(Error *error) {
    static const char *const filters[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                          "CUDA_VISIBLE_DEVICES", NULL};
    if (!vendor_matches_build(error))
        return 0;
    int count = 0;
    error_set(error, EXIT_MACHINE, "the runtime reports no device");
    hipError_t started = hipInit(0);
    if (check(started, "starting the runtime", error) &&
        check(hipGetDeviceCount(&count), "counting devices", error) && count > 0)
        return count;
    vendor_explain_absence(error);
    for (const char *const *filter = filters; *filter; filter++)
        if (getenv(*filter))
            error_append(error, "; %s is '%s'", *filter, getenv(*filter));
    return 0;
}

static bool read_attribute(int ordinal, hipDeviceAttribute_t attribute, int *value, Error *error) {
    return check(hipDeviceGetAttribute(value, attribute, ordinal), "reading an attribute", error);
}

static bool describe_driver(Device *device, Error *error) {
    int version = 0;
    if (!check(hipDriverGetVersion(&version), "reading the driver's version", error))
        return false;
    Text module = {0};
    Error ignored;
    read_file(VENDOR_MODULE_VERSION_FILE, &module, &ignored);
    const char *module_version = text_string(&module);
    snprintf(device->driver, sizeof device->driver, VENDOR_API " %d%s%.*s", version,
             module.length ? ", kernel module " : "", (int)strcspn(module_version, "\n"),
             module_version);
    text_free(&module);
    return true;
}

static bool describe(int ordinal, Device *device, Error *error) {
    int shared = 0, cache = 0;
    size_t memory = 0;
    bool ok =
        check(vendor_arch(ordinal, device->arch, sizeof device->arch), "reading the arch", error) &&
        check(hipDeviceGetName(device->name, sizeof device->name, ordinal), "reading the name",
              error) &&
        check(hipDeviceTotalMem(&memory, ordinal), "reading the memory size", error) &&
        read_attribute(ordinal, hipDeviceAttributeMultiprocessorCount, &device->cu_count, error) &&
        read_attribute(ordinal, hipDeviceAttributeWarpSize, &device->wave_size, error) &&
        read_attribute(ordinal, hipDeviceAttributeL2CacheSize, &cache, error) &&
        read_attribute(ordinal, VENDOR_SHARED_LIMIT, &shared, error);
    // Only the card's health is read by it, so a virtual device may go without.
    if (ok && hipDeviceGetPCIBusId(device->bus_id, sizeof device->bus_id, ordinal) != hipSuccess)
        device->bus_id[0] = '\0';
    for (char *at = device->bus_id; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    device->shared_limit = shared;
    device->cache_bytes = cache;
    device->memory_bytes = (int64_t)memory;
    return ok && describe_driver(device, error);
}

static bool create_events(hipEvent_t events[CLOCK_COUNT], Error *error) {
    for (int i = 0; i < CLOCK_COUNT; i++)
        if (!check(hipEventCreateWithFlags(&events[i], VENDOR_TIMING_EVENT), "creating an event",
                   error))
            return false;
    return true;
}

static bool create_stream(hipStream_t *created, Error *error) {
    return check(hipStreamCreateWithFlags(created, hipStreamNonBlocking), "creating a stream",
                 error);
}

static bool open_device(int ordinal, Error *error) {
    return count_devices(error) > 0 && check(hipSetDevice(ordinal), "opening the device", error) &&
           create_stream(&gpu.stream, error) && create_events(gpu.starts, error) &&
           create_events(gpu.stops, error) &&
           check_random(hiprandCreateGenerator(&gpu.generator, HIPRAND_RNG_PSEUDO_PHILOX4_32_10),
                        error) &&
           check_random(hiprandSetStream(gpu.generator, gpu.stream), error);
}

static void *stream(void) {
    return gpu.stream;
}

static bool wait_idle(Error *error) {
    return check(hipStreamSynchronize(gpu.stream), "waiting for the device", error);
}

static bool swap_streams(Error *error) {
    if (!wait_idle(error) || (!gpu.other_stream && !create_stream(&gpu.other_stream, error)))
        return false;
    hipStream_t former = gpu.stream;
    gpu.stream = gpu.other_stream;
    gpu.other_stream = former;
    return true;
}

static int64_t free_bytes(void) {
    size_t available = 0, total = 0;
    return hipMemGetInfo(&available, &total) == hipSuccess ? (int64_t)available : 0;
}

static bool allocate_memory(int64_t bytes, void **memory, Error *error) {
    return check(hipMalloc(memory, (size_t)bytes), "allocating", error);
}

// A failure while cleaning up means a lost context, which the next call reports.
static void release(void *memory, int64_t bytes) {
    (void)bytes;
    (void)hipFree(memory);
}

static bool fill(void *memory, int byte, int64_t bytes, Error *error) {
    return check(
        hipMemsetD8Async((hipDeviceptr_t)memory, (unsigned char)byte, (size_t)bytes, gpu.stream),
        "filling memory", error);
}

static bool copy(void *to, const void *from, int64_t bytes, Error *error) {
    return check(
        hipMemcpyDtoDAsync((hipDeviceptr_t)to, (hipDeviceptr_t)from, (size_t)bytes, gpu.stream),
        "copying", error);
}

static bool read_memory(void *host, const void *from, int64_t bytes, Error *error) {
    return check(hipMemcpyDtoHAsync(host, (hipDeviceptr_t)from, (size_t)bytes, gpu.stream),
                 "waiting for the device", error) &&
           wait_idle(error);
}

static bool write_memory(void *to, const void *host, int64_t bytes, Error *error) {
    return check(hipMemcpyHtoDAsync((hipDeviceptr_t)to, (void *)host, (size_t)bytes, gpu.stream),
                 "copying to the device", error) &&
           wait_idle(error);
}

// A build of the library that lacks the card crashes in its first launch, and says nothing.
static hiprandStatus_t generate(uint32_t *words, int64_t count) {
    if (gpu.has_generated)
        return hiprandGenerate(gpu.generator, words, (size_t)count);
    crash_note_begin("gfxtune: " VENDOR_RANDOM " crashed in its first launch. It probably has no "
                     "code for this card: install a build of it for the card's arch.\n");
    hiprandStatus_t status = hiprandGenerate(gpu.generator, words, (size_t)count);
    crash_note_end();
    gpu.has_generated = true;
    return status;
}

static bool random_words(uint32_t *words, int64_t count, uint64_t seed, int64_t offset,
                         Error *error) {
    vendor_forget_error();
    return check_random(hiprandSetPseudoRandomGeneratorSeed(gpu.generator, seed), error) &&
           check_random(hiprandSetGeneratorOffset(gpu.generator, (uint64_t)offset), error) &&
           check_random(generate(words, count), error);
}

static bool load(const char *path, const Text *code, void **module, Error *error) {
    (void)path;
    void *image = VENDOR_COPIES_IMAGES ? NULL : allocate(code->length + 1, 1);
    if (image)
        memcpy(image, code->data, code->length);
    bool ok = check(hipModuleLoadData((hipModule_t *)module, image ? image : code->data),
                    "loading code", error);
    if (ok && image)
        *APPEND(gpu.images, gpu.image_count) = (KeptImage){*module, image};
    else
        free(image);
    return ok;
}

static void unload(void *module) {
    (void)hipModuleUnload(module);
    for (size_t i = 0; i < gpu.image_count; i++) {
        if (gpu.images[i].module == module) {
            free(gpu.images[i].image);
            gpu.images[i] = gpu.images[--gpu.image_count];
            return;
        }
    }
}

static bool find_kernel(void *module, const char *entry, unsigned shared_bytes, void **kernel,
                        Error *error) {
    if (!check(hipModuleGetFunction((hipFunction_t *)kernel, module, entry), entry, error))
        return fail_within(error, "there is no such GFXTUNE_KERNEL");
    return check(vendor_allow_shared(*kernel, shared_bytes), "reserving shared memory", error);
}

static bool launch_list(void *kernel, const LaunchShape *shape, void **arguments, Error *error) {
#ifdef VENDOR_HAS_COPY_ENGINE
    if (shape->overlaps)
        return check(vendor_launch_overlapped(kernel, shape, gpu.stream, arguments), "launching",
                     error);
#endif
    return check(hipModuleLaunchKernel(kernel, shape->grid[0], shape->grid[1], shape->grid[2],
                                       shape->block[0], shape->block[1], shape->block[2],
                                       shape->shared_bytes, gpu.stream, arguments, NULL),
                 "launching", error);
}

static bool launch(void *kernel, const LaunchShape *shape, const void *argument, size_t bytes,
                   Error *error) {
    // The code object says how many of these the kernel takes, and how long each is.
    void *arguments[MOST_SEPARATE_ARGUMENTS] = {(void *)argument};
    for (size_t i = 1; i < MOST_SEPARATE_ARGUMENTS && i * sizeof(int64_t) < bytes; i++)
        arguments[i] = (int64_t *)argument + i;
    return launch_list(kernel, shape, arguments, error);
}

#ifdef VENDOR_HAS_COPY_ENGINE
static bool encode_tensor_map(void *map, void *memory, const TensorMapShape *shape, Error *error) {
    return check(vendor_encode_tensor_map(map, memory, shape), "encoding a tensor map", error);
}
#endif

static bool start_clock(int clock, Error *error) {
    return check(hipEventRecord(gpu.starts[clock], gpu.stream), "recording an event", error);
}

static bool stop_clock(int clock, Error *error) {
    return check(hipEventRecord(gpu.stops[clock], gpu.stream), "recording an event", error);
}

static bool elapsed(int clock, double *microseconds, Error *error) {
    float milliseconds = 0;
    bool ok = check(hipEventSynchronize(gpu.stops[clock]), "waiting for the device", error) &&
              check(hipEventElapsedTime(&milliseconds, gpu.starts[clock], gpu.stops[clock]),
                    "timing", error);
    *microseconds = 1e3 * milliseconds;
    return ok;
}

static bool begin_graph(Error *error) {
    return check(hipStreamBeginCapture(gpu.stream, hipStreamCaptureModeRelaxed),
                 "recording a graph", error);
}

static bool end_graph(void **graph, Error *error) {
    hipGraph_t recorded = NULL;
    if (!check(hipStreamEndCapture(gpu.stream, &recorded), "recording a graph", error))
        return false;
    hipError_t status = hipGraphInstantiateWithFlags((hipGraphExec_t *)graph, recorded, 0);
    (void)hipGraphDestroy(recorded);
    return check(status, "building a graph", error);
}

static bool upload_graph(void *graph, Error *error) {
    return check(vendor_upload_graph(graph, gpu.stream), "uploading a graph", error);
}

static bool launch_graph(void *graph, Error *error) {
    return check(hipGraphLaunch(graph, gpu.stream), "launching a graph", error);
}

static void free_graph(void *graph) {
    (void)hipGraphExecDestroy(graph);
}

static const Backend backend = {
    .device_count = count_devices,
    .describe = describe,
    .open = open_device,
    .stream = stream,
    .swap_streams = swap_streams,
    .free_bytes = free_bytes,
    .allocate = allocate_memory,
    .release = release,
    .fill = fill,
    .copy = copy,
    .read = read_memory,
    .write = write_memory,
    .random = random_words,
    .load = load,
    .unload = unload,
    .find_kernel = find_kernel,
    .launch = launch,
    .launch_list = launch_list,
    .wait = wait_idle,
#ifdef VENDOR_HAS_COPY_ENGINE
    .encode_tensor_map = encode_tensor_map,
#endif
    .start_clock = start_clock,
    .stop_clock = stop_clock,
    .elapsed = elapsed,
    .begin_graph = begin_graph,
    .end_graph = end_graph,
    .upload_graph = upload_graph,
    .launch_graph = launch_graph,
    .free_graph = free_graph,
};

EXPORT_MODULE(backend);
