/* Makes a library's kernels candidates in gfxtune's search. Plain C99; it needs no other header of
 * ours and links nothing of ours.
 *
 * A provider is a shared object NAME.BACKEND.so, such as ck.hip.so, that defines
 * `gfxtune_provider_module`. Name its folder in GFXTUNE_PROVIDER_PATH. It is loaded in a worker
 * process that has opened one device, and is called from one thread, so it may keep its state in
 * static variables. See docs/vendors.md.
 *
 * The structs only grow at their ends, so a module keeps working with later releases. */
#ifndef GFXTUNE_PROVIDER_H
#define GFXTUNE_PROVIDER_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GFXTUNE_PROVIDER_ABI 1

/* One way to compute the current problem. Its strings are copied. */
typedef struct {
    /* The library's own index or full configuration, never a place in a list: letters, digits and
     * any of "_.+-=". Results are stored as NAME.name. */
    const char *name;
    int64_t id; /* yours: it comes back in `prepare` and `run` */
    int64_t workspace_bytes;
    bool is_default;     /* what the library would pick by itself */
    const char *refusal; /* why it cannot do this problem; NULL if it can */
} gfxtune_solution;

typedef struct gfxtune_host gfxtune_host;

/* What gfxtune gives a provider. It stays valid until `close` returns. */
struct gfxtune_host {
    const char *arch; /* "gfx942", "sm_90", "x86_64" */
    int device;       /* its number in the runtime; it is already the current device */
    int cu_count;     /* on the CPU, threads */
    void *stream;     /* a hipStream_t or cudaStream_t; NULL on the CPU */

    /* Records a reason, as printf would, and gives false: `return host->fail(host, ...)`. */
    bool (*fail)(const gfxtune_host *host, const char *format, ...);

    /* For `open`. A dlopen handle to the first of `names`, which ends with NULL, looking in
     * --library-path first. It stays loaded. NULL, with the reason recorded, if there is none. */
    void *(*load_library)(const gfxtune_host *host, const char *const *names);
    /* For `open`. Results from another version stop counting. If it is never called, the version is
     * a hash of the module's file. */
    void (*set_version)(const gfxtune_host *host, const char *format, ...);

    /* The problem, from `list` until the next `list`. Fields have the names and spellings that they
     * have on the command line, with defaults filled in; `text` also takes "op". A field that does
     * not exist gives "" or 0, as does an axis past the last. One that has no axes takes axis 0. */
    const char *(*text)(const gfxtune_host *host, const char *field);
    int64_t (*integer)(const gfxtune_host *host, const char *field, int axis);
    double (*real)(const gfxtune_host *host, const char *field);

    /* For `list`. A name that has been offered already is passed over. */
    void (*offer)(const gfxtune_host *host, const gfxtune_solution *solution);

    /* For `run`. The device memory of "a", "b", "c", "out", "bias", "d0" to "d3" or "indices", as a
     * kernel gets it. It changes from one run to the next. "c" may be "out". */
    void *(*data)(const gfxtune_host *host, const char *tensor);
};

/* Each function gives true, or the false of host->fail. */
typedef struct {
    int abi;         /* GFXTUNE_PROVIDER_ABI */
    const char *ops; /* joined by spaces: "gemm conv" */
    /* "epilogue", and any field that later releases add, must be named here, or problems that set
     * it are declined for you. May be NULL. */
    const char *handles;

    /* False leaves the provider out of the run. May be NULL. */
    bool (*open)(const gfxtune_host *host);
    /* Offers the solutions of a new problem. False declines it. */
    bool (*list)(const gfxtune_host *host);
    /* Slow work, such as compiling, outside the timing. Called once a solution. May be NULL. */
    bool (*prepare)(const gfxtune_host *host, int64_t id);
    /* Queues the work on host->stream, which may be recording a graph, and does not wait. It must
     * fail rather than fall back on another solution. */
    bool (*run)(const gfxtune_host *host, int64_t id, void *workspace, int64_t workspace_bytes);
    /* Called if `open` succeeded. May be NULL. */
    void (*close)(const gfxtune_host *host);
} gfxtune_provider;

__attribute__((visibility("default"))) extern const gfxtune_provider gfxtune_provider_module;

#ifdef __cplusplus
}
#endif

#endif
