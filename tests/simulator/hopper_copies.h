// What the backend and the matrix instruction need of the copy engine.
#ifndef GFXTUNE_SIMULATOR_HOPPER_COPIES_H
#define GFXTUNE_SIMULATOR_HOPPER_COPIES_H

#include "backend/backend.h"

// Refuses what the driver would.
bool encode_simulated_map(void *map, void *memory, const TensorMapShape *shape, Error *error);

// The 16-byte pieces within each `span` are reordered by the number of their 128-byte line.
static inline unsigned swizzled(unsigned address, unsigned span) {
    return address ^ (address / 128 % (span / 16) * 16);
}

#endif
