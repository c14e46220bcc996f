// The simulator's compilers, both for the host.
#ifndef GFXTUNE_SIMULATOR_COMPILERS_H
#define GFXTUNE_SIMULATOR_COMPILERS_H

#include "compiler/toolchain.h"

// `kernels` builds GPU source as the device would see it, under AddressSanitizer. `checks` builds
// the CPU's reference and checking kernels, with the device's flavour of f8.
bool open_toolchains(const Device *device, Toolchain *kernels, Toolchain *checks, Error *error);

#endif
