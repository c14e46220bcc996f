// An NVIDIA card's state, from the driver's management library where it is installed.
#include "base/memory.h"
#include "search/health/health.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS = 0, INSUFFICIENT_SIZE = 7, CLOCK_SM = 1, CLOCK_MEMORY = 2, SENSOR_GPU = 0 };
enum { POWER_CAP = 0x4, HARDWARE_SLOWDOWN = 0x8, THERMAL = 0x20 | 0x40, POWER_BRAKE = 0x80 };

typedef int (*Gauge)(void *card, int which, unsigned *value);

typedef struct {
    void *card;
    int (*shut_down)(void);
    Gauge clock, temperature;
    int (*throttle_reasons)(void *card, unsigned long long *reasons);
    int (*processes)(void *card, unsigned *count, void *details);
} Nvml;

static void find(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, (const void *)&address, sizeof address);
}

static void *open_nvml(const char *bus_id) {
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return NULL;
    Nvml nvml = {0};
    int (*start)(void) = NULL;
    int (*find_card)(const char *bus_id, void **card) = NULL;
    find(library, "nvmlInit_v2", (void *)&start);
    find(library, "nvmlShutdown", (void *)&nvml.shut_down);
    find(library, "nvmlDeviceGetHandleByPciBusId_v2", (void *)&find_card);
    find(library, "nvmlDeviceGetClockInfo", (void *)&nvml.clock);
    find(library, "nvmlDeviceGetTemperature", (void *)&nvml.temperature);
    find(library, "nvmlDeviceGetCurrentClocksThrottleReasons", (void *)&nvml.throttle_reasons);
    find(library, "nvmlDeviceGetComputeRunningProcesses_v3", (void *)&nvml.processes);
    if (!start || !nvml.shut_down || !find_card || start() != SUCCESS)
        return NULL;
    if (find_card(bus_id, &nvml.card) != SUCCESS) {
        nvml.shut_down();
        return NULL;
    }
    return memcpy(allocate(1, sizeof nvml), &nvml, sizeof nvml);
}

static void read_gauge(const Nvml *nvml, Gauge gauge, int which, double *figure) {
    unsigned value = 0;
    if (gauge && gauge(nvml->card, which, &value) == SUCCESS)
        *figure = value;
}

static void read_nvml(void *state, CardReading *reading) {
    const Nvml *nvml = state;
    read_gauge(nvml, nvml->clock, CLOCK_SM, &reading->clock_mhz);
    read_gauge(nvml, nvml->clock, CLOCK_MEMORY, &reading->memory_clock_mhz);
    read_gauge(nvml, nvml->temperature, SENSOR_GPU, &reading->temperature_c);

    unsigned long long reasons = 0;
    reading->knows_throttling =
        nvml->throttle_reasons && nvml->throttle_reasons(nvml->card, &reasons) == SUCCESS;
    if (reasons & POWER_CAP)
        reading_add_throttling(reading, "power");
    if (reasons & THERMAL)
        reading_add_throttling(reading, "thermal");
    if (reasons & (HARDWARE_SLOWDOWN | POWER_BRAKE))
        reading_add_throttling(reading, "hardware");

    // Process ids mean nothing in a container, so only the count is used. One is our worker, and
    // none means that the driver does not say.
    unsigned count = 0;
    if (nvml->processes && nvml->processes(nvml->card, &count, NULL) == INSUFFICIENT_SIZE && count)
        reading->other_users = count - 1;
}

static void close_nvml(void *state) {
    ((Nvml *)state)->shut_down();
    free(state);
}

const HealthSource nvml_source = {"cuda", open_nvml, read_nvml, close_nvml};
