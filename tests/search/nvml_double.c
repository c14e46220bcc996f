// Stands in for NVML: one card, at its power cap and too hot, with three processes on it.
#include <string.h>

#define EXPORTED(declaration)                                                                      \
    __attribute__((visibility("default"))) declaration;                                            \
    declaration

static int card;

EXPORTED(int nvmlInit_v2(void)) {
    return 0;
}

EXPORTED(int nvmlShutdown(void)) {
    return 0;
}

EXPORTED(int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, void **handle)) {
    *handle = &card;
    return strcmp(bus_id, "0000:3b:00.0") == 0 ? 0 : 6;
}

EXPORTED(int nvmlDeviceGetClockInfo(void *handle, int type, unsigned *mhz)) {
    *mhz = type == 1 ? 1410 : 0;
    return handle == &card && type == 1 ? 0 : 3;
}

EXPORTED(int nvmlDeviceGetTemperature(void *handle, int sensor, unsigned *celsius)) {
    *celsius = 88;
    return handle == &card && sensor == 0 ? 0 : 3;
}

EXPORTED(int nvmlDeviceGetCurrentClocksThrottleReasons(void *handle, unsigned long long *reasons)) {
    *reasons = 0x1 | 0x4 | 0x20;
    return handle == &card ? 0 : 3;
}

EXPORTED(int nvmlDeviceGetComputeRunningProcesses_v3(void *handle, unsigned *count, void *list)) {
    *count = 3;
    return handle == &card && !list ? 7 : 3;
}
