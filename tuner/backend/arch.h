// What we know of an architecture without a device: enough to list and compile instances, and the
// figures that runtimes misreport.
#ifndef GFXTUNE_BACKEND_ARCH_H
#define GFXTUNE_BACKEND_ARCH_H

#include "backend/backend.h"

typedef struct {
    const char *glob, *backend;
    int wave_size;
    int shared_kib;
    int cache_mib; // the last level, where the runtime reports only L2
    int cu_count;  // of a typical card
    int first_hip; // the first release whose hiprtc knows the arch, as 100 * major + minor
    bool matrix_cores;
    bool counts_cu_pairs; // the runtime reports work-group processors
    bool guessed;
} Arch;

// NULL when the name is of no known form.
const Arch *arch_find(const char *name);
// False when its figures are only a guess from the form of its name.
bool arch_is_familiar(const char *name);
// Says once that an unfamiliar arch gets only the portable kernels.
void arch_warn_if_unfamiliar(const char *name);

// A typical device of the arch, for work that needs none. The host's own arch gives the host.
bool arch_device(const char *name, Device *device, Error *error);

#endif
