// A provider's Triton instances. Python specialises and compiles each, and describes its launches;
// they are then launched like any other code, with no Python in the way.
#ifndef GFXTUNE_TRITON_SESSION_H
#define GFXTUNE_TRITON_SESSION_H

#include "provider/provider.h"

#include <jansson.h>

typedef struct TritonSession TritonSession;

TritonSession *triton_open(const ProviderContext *context);
void triton_close(TritonSession *session);
// Forgets the instances that were prepared. `problem` may be NULL.
void triton_set_problem(TritonSession *session, const Problem *problem);

// A `subject` tells Python which kernel or instance is meant. These functions free it.
// The caller frees the reply, which is NULL on failure.
json_t *triton_ask(const TritonSession *session, const char *action, json_t *subject, Error *error);
// The rest do what a Provider's members do. `index` is the instance's place in the provider's list.
void triton_describe(const TritonSession *session, json_t *subject, Instance *instance);
bool triton_build(const TritonSession *session, json_t *subject, Error *error);
bool triton_is_prepared(const TritonSession *session, size_t index);
bool triton_prepare(TritonSession *session, size_t index, json_t *subject, Error *error);
// Queues either the instance's staging launches or its timed ones.
bool triton_enqueue(const TritonSession *session, size_t index, bool staging, void *const *tensors,
                    void *workspace, Error *error);

#endif
