#include "search/health/health.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A reading takes as long as checking a dozen small instances.
static const double reading_lasts_seconds = 0.5;

struct Monitor {
    const HealthSource *source;
    void *state;
    CardReading latest;
    double expires_at;
};

Monitor *monitor_open(const Device *device) {
    static const HealthSource *const sources[] = {&nvml_source, &amdgpu_source};
    for (size_t i = 0; device->bus_id[0] && i < COUNT_OF(sources); i++) {
        void *state =
            equal(sources[i]->backend, device->backend) ? sources[i]->open(device->bus_id) : NULL;
        if (!state)
            continue;
        Monitor *monitor = allocate(1, sizeof *monitor);
        *monitor = (Monitor){sources[i], state};
        return monitor;
    }
    return NULL;
}

bool monitor_read(Monitor *monitor, CardReading *reading) {
    if (!monitor)
        return false;
    if (clock_seconds() >= monitor->expires_at) {
        monitor->latest = (CardReading){NAN, NAN, NAN, NAN};
        monitor->source->read(monitor->state, &monitor->latest);
        monitor->expires_at = clock_seconds() + reading_lasts_seconds;
    }
    *reading = monitor->latest;
    return true;
}

void monitor_close(Monitor *monitor) {
    if (monitor)
        monitor->source->close(monitor->state);
    free(monitor);
}

void reading_add_throttling(CardReading *reading, const char *cause) {
    size_t length = strlen(reading->throttling);
    snprintf(reading->throttling + length, sizeof reading->throttling - length, "%s%s",
             length ? "," : "", cause);
}

static void warn_once(int card, const char *doubt, Strings *warned) {
    char *warning = formatted("gfxtune: warning: device %d %s", card, doubt);
    if (!strings_contain(warned, warning)) {
        strings_add(warned, warning);
        note("%s", warning);
    }
    free(warning);
}

void warn_of_doubts(const CardReading *reading, int card, bool means_to_load, Strings *warned) {
    if (reading->other_users > 0)
        warn_once(card, "is in use by other processes, so its times are doubtful", warned);
    if (strstr(reading->throttling, "thermal"))
        warn_once(card, "is throttled by its temperature, so its times are doubtful", warned);
    if (strstr(reading->throttling, "hardware"))
        warn_once(card, "is throttled by its hardware's protection, so its times are doubtful",
                  warned);
    if (!means_to_load && strstr(reading->throttling, "power"))
        warn_once(card, "is at its power limit, so the times of long kernels will vary", warned);
}
