#include "worker/side_effects.h"

#include "base/memory.h"
#include "base/process.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fenv.h>
#include <float.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

// By arithmetic, because fegetround reads only one of x86-64's two control registers, and nothing
// portable says whether subnormals are flushed. It is 0 in the default mode.
static uint64_t float_mode(void) {
    volatile float one = 1, tiny = 0x1p-30F, least = FLT_MIN;
    volatile float subnormal = least / 2;
    bool departures[] = {one + tiny != one, one - tiny != one, subnormal * 2 != least,
                         fegetround() != FE_TONEAREST};
    uint64_t mode = 0;
    for (size_t i = 0; i < COUNT_OF(departures); i++)
        mode |= (uint64_t)departures[i] << i;
    return mode;
}

// Kernels bring OpenMP's runtime with them; the tuner does not link it. Leaves `function` alone
// when none is loaded.
static void find_in_openmp(const char *name, void *function) {
    static const char *const runtimes[] = {"libgomp.so.1", "libomp.so.5", "libomp.so"};
    static void *runtime;
    for (size_t i = 0; !runtime && i < COUNT_OF(runtimes); i++)
        runtime = dlopen(runtimes[i], RTLD_LAZY | RTLD_NOLOAD);
    void *address = runtime ? dlsym(runtime, name) : NULL;
    if (address)
        memcpy(function, (const void *)&address, sizeof address);
}

static void add_float_mode(void *modes) {
    atomic_fetch_or((_Atomic uint64_t *)modes, float_mode());
}

static uint64_t float_modes_of_threads(void) {
    void (*parallel)(void (*work)(void *), void *data, unsigned threads, unsigned flags) = NULL;
    find_in_openmp("GOMP_parallel", (void *)&parallel);
    _Atomic uint64_t modes = 0;
    if (parallel)
        parallel(add_float_mode, (void *)&modes, 0, 0);
    return modes;
}

static uint64_t thread_count(void) {
    int (*most_threads)(void) = NULL;
    find_in_openmp("omp_get_max_threads", (void *)&most_threads);
    return most_threads ? (uint64_t)most_threads() : 0;
}

static uint64_t open_file_count(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return 0;
    uint64_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static uint64_t has_children(void) {
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

static uint64_t working_folder(void) {
    struct stat folder;
    return stat(".", &folder) == 0 ? folder.st_ino ^ folder.st_dev << 32 : 0;
}

static uint64_t usable_cores(void) {
    return (uint64_t)core_count();
}

static uint64_t resource_limits(void) {
    uint64_t mixed = 0;
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        struct rlimit limit = {0};
        getrlimit(resource, &limit);
        mixed = 31 * mixed + limit.rlim_cur;
    }
    return mixed;
}

static const struct {
    uint64_t (*read)(void);
    const char *complaint;
} properties[PROCESS_PROPERTY_COUNT] = {
    {float_mode, "left the rounding mode or the flushing of subnormals changed"},
    {float_modes_of_threads,
     "left the rounding mode or the flushing of subnormals changed in OpenMP's threads"},
    {thread_count, "left OpenMP's number of threads changed"},
    {resource_limits, "changed a resource limit of the process"},
    {open_file_count, "left files open, or closed ones that were not its own"},
    {has_children, "left a child process behind"},
    {working_folder, "changed the working directory"},
    {usable_cores, "changed the cores that the process may use"},
};

ProcessState process_state(bool whole) {
    ProcessState state = {whole};
    for (size_t i = 0; i < (whole ? COUNT_OF(properties) : 1); i++)
        state.values[i] = properties[i].read();
    return state;
}

const char *side_effect_since(const ProcessState *before) {
    ProcessState now = process_state(before->whole);
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        if (now.values[i] != before->values[i])
            return properties[i].complaint;
    return NULL;
}
