#include "backend/clock_check.h"

#include "backend/devices.h"
#include "base/clock.h"
#include "base/number.h"

enum { PATTERN = 0x5a, MOST_COPIES = 4096 };
// The host's own delays, tens of microseconds, are lost in this.
static const double enough_us = 50e3;

static bool time_copies(const Backend *backend, char *memory, int64_t bytes, int copies,
                        ClockCheck *check, Error *error) {
    bool ok = backend->wait(error);
    double started_at = clock_seconds();
    ok = ok && backend->start_clock(0, error);
    for (int i = 0; ok && i < copies; i++)
        ok = backend->copy(memory + bytes, memory, bytes, error);
    ok = ok && backend->stop_clock(0, error) && backend->elapsed(0, &check->device_us, error);
    check->host_us = 1e6 * (clock_seconds() - started_at);
    check->bytes = 2.0 * (double)bytes * copies;
    return ok;
}

bool check_clock(const Device *device, ClockCheck *check, Error *error) {
    const Backend *backend = backend_load(device->backend, error);
    if (!backend || !backend->open(device->ordinal, error))
        return false;
    int64_t bytes = smaller(larger(2 * device->cache_bytes, 32 << 20), backend->free_bytes() / 4);
    bytes = larger(bytes, 1);
    char *memory = NULL;
    if (!backend->allocate(2 * bytes, (void **)&memory, error))
        return false;
    bool ok = backend->fill(memory, PATTERN, bytes, error) &&
              backend->fill(memory + bytes, 0, bytes, error);
    *check = (ClockCheck){0};
    for (int copies = 1; ok && check->host_us < enough_us && copies <= MOST_COPIES; copies *= 4)
        ok = time_copies(backend, memory, bytes, copies, check, error);
    unsigned char last = 0;
    ok = ok && backend->read(&last, memory + 2 * bytes - 1, 1, error) &&
         (last == PATTERN || fail(error, EXIT_MACHINE, "a copy on the device did not arrive"));
    backend->release(memory, 2 * bytes);
    return ok;
}
