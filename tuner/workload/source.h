// What the reader of one workload file is given.
#ifndef GFXTUNE_WORKLOAD_SOURCE_H
#define GFXTUNE_WORKLOAD_SOURCE_H

#include "workload/workload.h"

typedef struct {
    Workloads *workloads;
    const char *path;
    const char *name; // of the workload, unless the file gives one
    const Strings *settings;
} Source;

// The value that --set gives a field, or NULL.
const char *source_setting(const Source *source, const char *field);

bool sweep_read(const Source *source, const Text *content, Error *error);

#endif
