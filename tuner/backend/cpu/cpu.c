// The host as a device: kernels are shared objects, and a launch is a call.
#include "backend/cpu/host.h"
#include "base/clock.h"
#include "base/number.h"
#include "base/random.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// No access is allowed this far on each side of an allocation, so a wild write ends the worker.
enum { FENCE_BYTES = 2 << 20, LARGEST_ARGUMENT = 2048 };

// A struct this large travels on the stack in x86-64's calling convention, and by reference in
// AArch64's. So does every kernel's own struct, and either way a kernel sees just its prefix.
typedef struct {
    int64_t words[LARGEST_ARGUMENT / sizeof(int64_t)];
} AnyArgument;

// Longer than idle threads spin, so that every candidate starts with all of them asleep.
static const double settling_seconds = 200e-6;

static double started_at[CLOCK_COUNT], stopped_at[CLOCK_COUNT];

static int count_devices(Error *error) {
    (void)error;
    return 1;
}

// Idle OpenMP threads would spin for milliseconds, on the cores that a library's threads need.
static bool open_device(int ordinal, Error *error) {
    (void)ordinal, (void)error;
    if (!getenv("OMP_WAIT_POLICY"))
        setenv("GOMP_SPINCOUNT", "3000", 0);
    return true;
}

static void *stream(void) {
    return NULL;
}

static size_t fenced_size(int64_t bytes) {
    return (size_t)(round_up(bytes, sysconf(_SC_PAGESIZE)) + 2 * (int64_t)FENCE_BYTES);
}

static void release(void *memory, int64_t bytes) {
    munmap((char *)memory - FENCE_BYTES, fenced_size(bytes));
}

static bool allocate_fenced(int64_t bytes, void **memory, Error *error) {
    // Linux would grant more than it has, and kill us for using it.
    char *mapping = bytes > host_free_bytes() ? MAP_FAILED
                                              : mmap(NULL, fenced_size(bytes), PROT_NONE,
                                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping != MAP_FAILED) {
        if (mprotect(mapping + FENCE_BYTES, (size_t)bytes, PROT_READ | PROT_WRITE) == 0) {
            *memory = mapping + FENCE_BYTES;
            madvise(*memory, (size_t)bytes, MADV_HUGEPAGE);
            return true;
        }
        release(mapping + FENCE_BYTES, bytes);
    }
    error_set(error, EXIT_MACHINE, "out of memory");
    error->out_of_memory = true;
    return false;
}

static bool fill(void *memory, int byte, int64_t bytes, Error *error) {
    (void)error;
    memset(memory, byte, (size_t)bytes);
    return true;
}

static bool copy(void *to, const void *from, int64_t bytes, Error *error) {
    (void)error;
    memcpy(to, from, (size_t)bytes);
    return true;
}

static bool random_words(uint32_t *words, int64_t count, uint64_t seed, int64_t offset,
                         Error *error) {
    (void)error;
    uint64_t start = random_next(&seed);
    for (int64_t i = 0; i < count; i++) {
        uint64_t counter = start + (uint64_t)(offset + i) * 0xd1342543de82ef95U;
        words[i] = (uint32_t)random_next(&counter);
    }
    return true;
}

static bool load(const char *path, const Text *code, void **module, Error *error) {
    (void)code;
    *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return *module || fail(error, EXIT_FOUND, "%s", dlerror());
}

// The checking kernels stay loaded, and with them OpenMP's runtime and its threads.
static void unload(void *module) {
    dlclose(module);
}

static bool find_kernel(void *module, const char *entry, unsigned shared_bytes, void **kernel,
                        Error *error) {
    (void)shared_bytes;
    *kernel = dlsym(module, entry);
    return *kernel || fail(error, EXIT_FOUND, "there is no GFXTUNE_KERNEL named %s", entry);
}

// UBSan would object that the kernel's own struct is shorter.
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
static bool launch(void *kernel, const LaunchShape *shape, const void *argument, size_t bytes,
                   Error *error) {
    (void)shape, (void)error;
    AnyArgument padded = {{0}};
    memcpy(&padded, argument, bytes);
    void (*function)(AnyArgument) = NULL;
    memcpy((void *)&function, (const void *)&kernel, sizeof function);
    function(padded);
    return true;
}

static bool wait_idle(Error *error) {
    (void)error;
    return true;
}

static bool start_clock(int clock, Error *error) {
    (void)error;
    double settled_at = clock_seconds() + settling_seconds;
    do
        started_at[clock] = clock_seconds();
    while (started_at[clock] < settled_at);
    return true;
}

static bool stop_clock(int clock, Error *error) {
    (void)error;
    stopped_at[clock] = clock_seconds();
    return true;
}

static bool elapsed(int clock, double *microseconds, Error *error) {
    (void)error;
    *microseconds = 1e6 * (stopped_at[clock] - started_at[clock]);
    return true;
}

const Backend cpu_backend = {
    .device_count = count_devices,
    .describe = host_describe,
    .open = open_device,
    .stream = stream,
    .free_bytes = host_free_bytes,
    .allocate = allocate_fenced,
    .release = release,
    .fill = fill,
    .copy = copy,
    .read = copy,
    .write = copy,
    .random = random_words,
    .load = load,
    .unload = unload,
    .find_kernel = find_kernel,
    .launch = launch,
    .wait = wait_idle,
    .start_clock = start_clock,
    .stop_clock = stop_clock,
    .elapsed = elapsed,
};
