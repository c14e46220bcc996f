// A source of instances. The search sees nothing else, so our families and each vendor's library
// are verified and timed alike.
#ifndef GFXTUNE_PROVIDER_PROVIDER_H
#define GFXTUNE_PROVIDER_PROVIDER_H

#include "compiler/toolchain.h"
#include "ops/problem.h"

enum { PROVIDER_NAME_SIZE = 32, INSTANCE_NAME_SIZE = 192, REASON_SIZE = 384, DETAIL_SIZE = 1024 };

typedef struct {
    char name[INSTANCE_NAME_SIZE];
    char fingerprint[DIGEST_TEXT_SIZE]; // changes with whatever could change its code
    char declined[REASON_SIZE];         // why it cannot run the problem; empty when it can
    char unlikely[REASON_SIZE];         // why only `--try all` runs it; usually empty
    int64_t workspace_bytes;
    bool is_default;  // what the library would pick by itself
    bool needs_build; // set by `describe`
    // The same for instances that one build serves. If empty, that is so of one variant's.
    char build_key[DIGEST_TEXT_SIZE];
} Instance;

// Outlives the providers that are opened with it.
typedef struct {
    const Device *device;
    const Backend *backend; // NULL when instances are only listed or built
    const Toolchain *toolchain;
    const Strings *kernel_folders;
    const char *library_path;
    bool lists_names_only; // `describe`, where there is one, or `prepare` then does the rest
} ProviderContext;

// An index is a place in the latest list.
typedef struct {
    const char *name;
    const char *backend; // the only one that it serves, or NULL
    const char *module;  // the file that holds it, or NULL for one that has `open`
    bool from_server;    // a server launches it: from graphs, in a process with several streams
    bool (*open)(const ProviderContext *context, void **state, Text *about, Error *error);
    void (*close)(void *state);
    // Without a problem, the instances that exist for the device. Valid until the next list.
    bool (*list)(void *state, const Problem *problem, const Instance **instances, size_t *count,
                 Error *error);
    void (*describe)(void *state, size_t index); // may be NULL
    // The slow part of `prepare`, which needs no device. May be NULL. For both, EXIT_FOUND blames
    // the instance's source.
    bool (*build)(void *state, size_t index, Error *error);
    bool (*prepare)(void *state, size_t index, Error *error);
    // Queues the work and does not wait. `tensors` is in the order of problem_tensors.
    bool (*enqueue)(void *state, size_t index, void *const *tensors, void *workspace, Error *error);
    // Queues untimed work that puts the inputs, in the form that `enqueue` wants, in the workspace.
    // May be NULL.
    bool (*stage)(void *state, size_t index, void *const *tensors, void *workspace, Error *error);
    // For a provider whose table gives one instance to several problems: a text that is the same
    // for those, which the caller frees. Both it and the text may be NULL.
    char *(*table_entry)(const Problem *problem);
} Provider;

// NULL past the last.
const Provider *provider_at(size_t index);
const Provider *provider_find(const char *name, Error *error);
// Sets `state` to NULL, and says why in `about`, when the provider is not installed.
// Otherwise `about` names the library, its version and then its path, if it has them.
bool provider_open(const Provider *provider, const ProviderContext *context, void **state,
                   Text *about, Error *error);

#endif
