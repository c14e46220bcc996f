// card_state BACKEND BUS_ID: reads the card twice, warns as a run does, and stores the readings.
#include "search/health/health.h"

#include <stdio.h>

int main(int count, char **arguments) {
    Device device = {.arch = "any", .name = "card"};
    COPY_STRING(device.backend, arguments[count - 2]);
    COPY_STRING(device.bus_id, arguments[count - 1]);
    Error error;
    Store *store = store_open("gfxtune.db", true, &error);
    RunDescription run = {.device = &device, .compiler = "", .cache = "cold"};
    bool ok = store && store_begin_run(store, &run, &error);
    Monitor *monitor = monitor_open(&device);
    Strings warned = {0};
    for (int i = 0; ok && i < 2; i++) {
        CardReading reading;
        bool known = monitor_read(monitor, &reading);
        if (known)
            warn_of_doubts(&reading, 0, false, &warned);
        Trial trial = {.problem = i ? "gemm m=2 n=1 k=1" : "gemm m=1 n=1 k=1",
                       .reading = known ? &reading : NULL};
        ok = store_trial(store, &trial, &error);
    }
    if (!ok)
        fprintf(stderr, "%s\n", error.text);
    strings_free(&warned);
    monitor_close(monitor);
    store_close(store);
    return !ok;
}
