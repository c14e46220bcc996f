// One launch of a compiled Triton kernel, as Python describes it.
#ifndef GFXTUNE_TRITON_LAUNCH_H
#define GFXTUNE_TRITON_LAUNCH_H

#include "harness/buffers.h"

#include <jansson.h>

// The code that is on the device. Problems of nearby sizes share most of it.
typedef struct {
    const Backend *backend;
    int64_t shared_limit;
    json_t *modules; // each one's address, by the path of its code
} TritonLoader;

// Unloads all of it if there is very much. No launch may be left.
void triton_loader_trim(TritonLoader *loader);

typedef struct TritonArgument TritonArgument;

typedef struct {
    void *kernel;
    LaunchShape shape;
    bool is_staging;
    TritonArgument *arguments;
    size_t argument_count;
    Block scratch; // where the kernel builds tensor maps of its own
} TritonLaunch;

// `launch` starts zeroed. Free it whether or not this succeeds.
bool triton_launch_read(TritonLaunch *launch, json_t *description, TritonLoader *loader,
                        Error *error);
void triton_launch_free(TritonLaunch *launch, const Backend *backend);
bool triton_launch_enqueue(const TritonLaunch *launch, const Backend *backend, void *const *tensors,
                           void *workspace, Error *error);

#endif
