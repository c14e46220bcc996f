#include "backend/cpu/host.h"

#include "base/files.h"
#include "base/number.h"
#include "base/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

// The rest of the first line that starts with `key`, less the colon. Empty when there is none.
static void read_entry(const char *path, const char *key, char *value, size_t size) {
    Text content = {0};
    Error ignored;
    text_add(&content, "\n");
    read_file(path, &content, &ignored);
    char *line_start = formatted("\n%s", key);
    const char *at = strstr(content.data, line_start);
    at = at ? at + strlen(line_start) : "";
    at += strspn(at, " \t:");
    snprintf(value, size, "%.*s", (int)strcspn(at, "\n"), at);
    free(line_start);
    text_free(&content);
}

// 0 when there is none.
static int64_t read_number(const char *path, const char *key) {
    char value[64];
    read_entry(path, key, value, sizeof value);
    return strtoll(value, NULL, 10);
}

static int simd_bytes(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") ? 64 : 32;
#endif
    return 16;
}

// One core's last-level cache, times the number of such caches that our threads can reach.
static int64_t cache_bytes(void) {
    int64_t total = INT64_C(32) << 20;
    for (int level = 0; level < 5; level++) {
        char path[96], sharers[1024];
        snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/size", level);
        int64_t kib = read_number(path, "");
        snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/shared_cpu_map",
                 level);
        read_entry(path, "", sharers, sizeof sharers);
        int cores = 0;
        for (const char *at = sharers; *at; at++)
            cores += __builtin_popcountl(strtoul((char[]){*at, '\0'}, NULL, 16));
        if (kib && cores)
            total =
                (kib << 10) * smaller(core_count(), ceil_div(sysconf(_SC_NPROCESSORS_ONLN), cores));
    }
    return total;
}

bool host_describe(int ordinal, Device *device, Error *error) {
    (void)ordinal;
    struct utsname system;
    if (uname(&system) != 0)
        return fail(error, EXIT_MACHINE, "uname failed");
    COPY_STRING(device->arch, system.machine);
    read_entry("/proc/cpuinfo", "model name", device->name, sizeof device->name);
    if (!device->name[0])
        COPY_STRING(device->name, system.machine);
    device->cu_count = core_count();
    device->wave_size = 1;
    device->simd_bytes = simd_bytes();
    device->cache_bytes = cache_bytes();
    device->memory_bytes = read_number("/proc/meminfo", "MemTotal") << 10;
    return true;
}

int64_t host_free_bytes(void) {
    int64_t available = read_number("/proc/meminfo", "MemAvailable") << 10;
    int64_t limit = read_number("/sys/fs/cgroup/memory.max", "");
    if (limit > 0)
        return smaller(available, limit - read_number("/sys/fs/cgroup/memory.stat", "anon "));
    return available;
}
