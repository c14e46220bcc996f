// Notices when an instance changes the process that it runs in. The instances after it would
// otherwise fail or run slowly, and be blamed for that.
#ifndef GFXTUNE_WORKER_SIDE_EFFECTS_H
#define GFXTUNE_WORKER_SIDE_EFFECTS_H

#include <stdbool.h>
#include <stdint.h>

enum { PROCESS_PROPERTY_COUNT = 8 };

typedef struct {
    bool whole;
    uint64_t values[PROCESS_PROPERTY_COUNT];
} ProcessState;

// Unless it is `whole`, only the floating-point mode is read: a vendor's library may keep files
// and threads of its own.
ProcessState process_state(bool whole);
// What has changed since, such as "left files open". NULL if nothing has.
const char *side_effect_since(const ProcessState *before);

#endif
