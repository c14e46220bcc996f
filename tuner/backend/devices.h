// Finds backends and their devices.
#ifndef GFXTUNE_BACKEND_DEVICES_H
#define GFXTUNE_BACKEND_DEVICES_H

#include "backend/backend.h"

// In order of preference, ending with NULL.
extern const char *const backend_names[];

const Backend *backend_load(const char *name, Error *error);
// 0, with the reason, when the backend does not load or has no device.
int device_count(const char *backend, Error *error);
bool device_describe(const char *backend, int ordinal, Device *device, Error *error);

// A path in /dev or /sys, under $GFXTUNE_SYSROOT if that is set. The caller frees it.
char *system_path(const char *path);
// Whether the system shows a card for the backend, whatever state its runtime is in.
bool hardware_present(const char *backend, Text *evidence);

// `backend` may be "auto", which gives the CPU only when no GPU is present.
bool device_choose(const char *backend, int ordinal, Device *device, Error *error);

static inline bool device_is_cpu(const Device *device) {
    return equal(device->backend, "cpu");
}

#endif
