// The double of the HIP runtime: memory, kernels, graphs and a clock that only work moves on. Its
// code objects are the host's shared objects, which tests/backend/doubles/clang makes.
//
//   DOUBLE_LOG          a file that gets the size of each sweep through the caches
//   DOUBLE_MEMORY_MB    allocations beyond this total fail
//   DOUBLE_GRAPH_GAP    microseconds of delay between a graph's launches
//   DOUBLE_STREAM_DELAY microseconds added to each kernel once one has run on the second stream
//   DOUBLE_REAL_CLOCK   events read the host's clock
#include "base/clock.h"
#include "device.h"

#include <dlfcn.h>
#include <elf.h>
#include <hip/hip_runtime_api.h>
#include <reference/harness_arguments.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Only the scratch that sweeps the caches is so large, and nothing looks at what it holds.
enum { UNTOUCHED_BYTES = 128 << 20, HEADER_BYTES = 4096, MOST_TASKS = 256, MOST_MODULES = 1024 };
enum { REFUSED_BLOCK = 96 }; // for tests that need a launch to fail
static const double kernel_us = 40;

#define FAIL_IF_ASKED                                                                              \
    if (device_fails(__func__))                                                                    \
    return device_keep_error(hipErrorUnknown)

typedef struct {
    int64_t words[LARGEST_TASK / sizeof(int64_t)];
} Argument;

typedef struct {
    void (*work)(const void *argument);
    void (*kernel)(Argument argument);
    double microseconds;
    Argument argument;
} Task;

typedef struct {
    Task tasks[MOST_TASKS];
    int count;
} Graph;

static double now_us, events[256];
static int event_count;
static size_t allocated_bytes;
static char the_stream, second_stream; // the second takes nothing but sweeps
static double stream_delay_us;
static Graph *recording;
static void *sweeping_kernel;

// UBSan would object that the kernel's own struct is shorter.
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
static void perform(const Task *task) {
    if (task->work)
        task->work(&task->argument);
    else if (task->kernel)
        task->kernel(task->argument);
    now_us += task->microseconds;
}

static hipError_t submit(const void *stream, const Task *task) {
    if (stream != &the_stream || (recording && recording->count == MOST_TASKS))
        return hipErrorInvalidValue;
    if (recording)
        recording->tasks[recording->count++] = *task;
    else
        perform(task);
    return hipSuccess;
}

bool device_enqueue(void *stream, void (*work)(const void *argument), const void *argument,
                    size_t bytes, double microseconds) {
    Task task = {.work = work, .microseconds = microseconds};
    memcpy(&task.argument, argument, bytes);
    return submit(stream, &task) == hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    (void)flags;
    FAIL_IF_ASKED;
    static int count;
    *stream = (hipStream_t)(count++ ? &second_stream : &the_stream);
    return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    FAIL_IF_ASKED;
    bool is_ours = (void *)stream == &the_stream || (void *)stream == &second_stream;
    return is_ours && !recording ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipMemGetInfo(size_t *available, size_t *total) {
    FAIL_IF_ASKED;
    *available = *total = (size_t)4 << 30;
    return hipSuccess;
}

hipError_t hipMalloc(void **memory, size_t bytes) {
    size_t limit = strtoull(device_setting("DOUBLE_MEMORY_MB", "0"), NULL, 10) * 1000000;
    if (device_fails(__func__) || (limit && allocated_bytes + bytes > limit))
        return device_keep_error(hipErrorOutOfMemory);
    size_t *header = mmap(NULL, HEADER_BYTES + bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (header == MAP_FAILED)
        return hipErrorOutOfMemory;
    *header = HEADER_BYTES + bytes;
    allocated_bytes += bytes;
    *memory = (char *)header + HEADER_BYTES;
    return hipSuccess;
}

hipError_t hipFree(void *memory) {
    FAIL_IF_ASKED;
    size_t *header = (size_t *)((char *)memory - HEADER_BYTES);
    allocated_bytes -= *header - HEADER_BYTES;
    munmap(header, *header);
    return hipSuccess;
}

typedef struct {
    void *to;
    const void *from; // NULL to fill
    size_t bytes;
    int byte;
} Transfer;

static void transfer(const void *argument) {
    const Transfer *asked = argument;
    if (asked->from)
        memcpy(asked->to, asked->from, asked->bytes);
    else if (asked->bytes < UNTOUCHED_BYTES)
        memset(asked->to, asked->byte, asked->bytes);
}

static hipError_t queue_transfer(hipStream_t stream, Transfer asked) {
    return device_enqueue(stream, transfer, &asked, sizeof asked, 1) ? hipSuccess
                                                                     : hipErrorInvalidValue;
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char byte, size_t bytes,
                            hipStream_t stream) {
    FAIL_IF_ASKED;
    return queue_transfer(stream, (Transfer){to, NULL, bytes, byte});
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes,
                              hipStream_t stream) {
    FAIL_IF_ASKED;
    return queue_transfer(stream, (Transfer){to, from, bytes});
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
    FAIL_IF_ASKED;
    return queue_transfer(stream, (Transfer){to, from, bytes});
}

#if HIP_VERSION_MAJOR >= 7
#define HOST_SOURCE const void *
#else
#define HOST_SOURCE void *
#endif

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, HOST_SOURCE from, size_t bytes,
                              hipStream_t stream) {
    FAIL_IF_ASKED;
    return queue_transfer(stream, (Transfer){to, from, bytes});
}

typedef struct {
    void *library;
    const void *image;
    Elf64_Ehdr header;
} Module;

// The file stays open, because the loader would take a later one of the same name for it.
hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    FAIL_IF_ASKED;
    static Module modules[MOST_MODULES];
    static int count;
    const Elf64_Ehdr *header = image;
    size_t bytes = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    int file = memfd_create("code", MFD_CLOEXEC);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    void *library = write(file, image, bytes) == (ssize_t)bytes ? dlopen(path, RTLD_NOW) : NULL;
    if (!library || count == MOST_MODULES)
        return device_keep_error(hipErrorInvalidImage);
    modules[count] = (Module){library, image, *header};
    *module = (hipModule_t)&modules[count++];
    return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) {
    FAIL_IF_ASKED;
    dlclose(((Module *)module)->library);
    return hipSuccess;
}

// Like the real runtime, this reads the caller's image again.
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    FAIL_IF_ASKED;
    const Module *loaded = (Module *)module;
    if (memcmp(loaded->image, &loaded->header, sizeof loaded->header) != 0)
        return device_keep_error(hipErrorInvalidImage);
    *function = dlsym(loaded->library, name);
    if (strcmp(name, "read_through") == 0)
        sweeping_kernel = *function;
    return *function ? hipSuccess : device_keep_error(hipErrorNotFound);
}

static void log_sweep(const gfxtune_check_args *arguments) {
    const char *path = getenv("DOUBLE_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        return;
    fprintf(log, "%lld MiB\n", (long long)(arguments->count * 8 >> 20));
    fclose(log);
}

// A real code object says how long its struct is. We take more than any needs.
__attribute__((no_sanitize("address"), noinline)) static void
read_argument(Argument *to, const volatile int64_t *from) {
    for (size_t i = 0; i < sizeof to->words / sizeof to->words[0]; i++)
        to->words[i] = from[i];
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, hipStream_t stream,
                                 void **arguments, void **extra) {
    FAIL_IF_ASKED;
    if (extra || !grid_x || !grid_y || !grid_z || block_x * block_y * block_z > 1024 ||
        block_x == REFUSED_BLOCK || shared_bytes > 64 << 10)
        return device_keep_error(hipErrorInvalidValue);
    if ((void *)stream == &second_stream && function == sweeping_kernel) {
        stream_delay_us = strtod(device_setting("DOUBLE_STREAM_DELAY", "0"), NULL);
        return hipSuccess;
    }
    Task task = {.microseconds = kernel_us + stream_delay_us};
    read_argument(&task.argument, arguments[0]);
    if (function == sweeping_kernel)
        log_sweep(arguments[0]);
    else
        memcpy((void *)&task.kernel, (const void *)&function, sizeof task.kernel);
    return submit(stream, &task);
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
    FAIL_IF_ASKED;
#ifdef hipEventDisableSystemFence
    if (flags != hipEventDisableSystemFence) // it would flush the caches in the timed span
        return hipErrorInvalidValue;
#endif
    (void)flags;
    *event = (hipEvent_t)&events[event_count++];
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    FAIL_IF_ASKED;
    *(double *)event = getenv("DOUBLE_REAL_CLOCK") ? 1e6 * clock_seconds() : now_us;
    return (void *)stream == &the_stream && !recording ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipEventSynchronize(hipEvent_t event) {
    (void)event;
    FAIL_IF_ASKED;
    return hipSuccess;
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop) {
    FAIL_IF_ASKED;
    *milliseconds = (float)((*(double *)stop - *(double *)start) / 1e3);
    return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
    (void)stream, (void)mode;
    FAIL_IF_ASKED;
    static Graph recorded;
    recorded.count = 0;
    recording = &recorded;
    return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
    (void)stream;
    *graph = (hipGraph_t)recording;
    recording = NULL;
    FAIL_IF_ASKED;
    return hipSuccess;
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph,
                                        unsigned long long flags) {
    (void)flags;
    FAIL_IF_ASKED;
    Graph *copy = malloc(sizeof *copy);
    if (copy)
        *copy = *(Graph *)graph;
    *executable = (hipGraphExec_t)copy;
    return copy ? hipSuccess : hipErrorOutOfMemory;
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
    FAIL_IF_ASKED;
    const Graph *graph = (Graph *)executable;
    hipError_t status = hipSuccess;
    for (int i = 0; status == hipSuccess && i < graph->count; i++) {
        now_us += i ? strtod(device_setting("DOUBLE_GRAPH_GAP", "0"), NULL) : 0;
        status = submit(stream, &graph->tasks[i]);
    }
    return status;
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    (void)graph;
    FAIL_IF_ASKED;
    return hipSuccess;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
    free(executable);
    FAIL_IF_ASKED;
    return hipSuccess;
}
