// What a card says of its own state, and when that makes its times doubtful.
#ifndef GFXTUNE_SEARCH_HEALTH_HEALTH_H
#define GFXTUNE_SEARCH_HEALTH_HEALTH_H

#include "db/store.h"

typedef struct Monitor Monitor;

// Each source fills in what it knows of a reading that starts out unknown.
typedef struct {
    const char *backend;
    void *(*open)(const char *bus_id); // NULL when it does not know the card
    void (*read)(void *state, CardReading *reading);
    void (*close)(void *state);
} HealthSource;

extern const HealthSource nvml_source, amdgpu_source;

void reading_add_throttling(CardReading *reading, const char *cause);

// NULL where the system tells nothing of the device. The other calls accept NULL.
Monitor *monitor_open(const Device *device);
bool monitor_read(Monitor *monitor, CardReading *reading);
void monitor_close(Monitor *monitor);

// Warns of each cause of doubt that is not yet in `warned`, and adds it. The power limit is none
// when the run means to load the card.
void warn_of_doubts(const CardReading *reading, int card, bool means_to_load, Strings *warned);

#endif
