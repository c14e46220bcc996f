// Times a copy of known size by the device's clock and by the host's.
#ifndef GFXTUNE_BACKEND_CLOCK_CHECK_H
#define GFXTUNE_BACKEND_CLOCK_CHECK_H

#include "backend/backend.h"

typedef struct {
    double bytes; // read and written
    double device_us, host_us;
} ClockCheck;

// Opens the device in this process. Fails if the device does, or if the copy is wrong.
bool check_clock(const Device *device, ClockCheck *check, Error *error);

#endif
