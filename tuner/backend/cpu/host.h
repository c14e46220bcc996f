// What Linux says about the processor and its memory.
#ifndef GFXTUNE_BACKEND_CPU_HOST_H
#define GFXTUNE_BACKEND_CPU_HOST_H

#include "backend/backend.h"

bool host_describe(int ordinal, Device *device, Error *error);
int64_t host_free_bytes(void);

#endif
