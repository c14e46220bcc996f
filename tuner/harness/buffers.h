// A problem's memory on the device: sets of guarded tensors, the reference and a workspace.
#ifndef GFXTUNE_HARNESS_BUFFERS_H
#define GFXTUNE_HARNESS_BUFFERS_H

#include "backend/backend.h"
#include "ops/problem.h"

enum { GUARD_BYTES = 64 << 10 };

typedef struct {
    char *memory;
    int64_t bytes;
} Block;

// Frees what the block held.
bool block_allocate(const Backend *backend, Block *block, int64_t bytes, Error *error);
void block_free(const Backend *backend, Block *block);

typedef struct {
    const Backend *backend;
    Tensor tensors[MAX_TENSORS];
    int tensor_count, first_output;
    // Tensor i and its guards take bytes regions[i] to regions[i + 1] of a set.
    int64_t regions[MAX_TENSORS + 1];
    int64_t first_expected[MAX_TENSORS + 1]; // each output's place in the reference
    int64_t shift;                           // of every tensor, from a 256-byte boundary

    int set_count;
    int64_t rotation_bytes; // the most that the other sets may take
    Block first_set, other_sets, expected, allowed, workspace;
    Block unpacked[MAX_TENSORS]; // of an input that kernels take packed: its elements in order
} Buffers;

// Allocates one set and the reference. Free the buffers whether or not this succeeds.
bool buffers_allocate(Buffers *buffers, const Backend *backend, const Problem *problem,
                      Error *error);
// Gives fewer sets than wanted when memory is short.
void buffers_resize(Buffers *buffers, int wanted_sets);
// `moved` says that earlier workspace addresses are void.
bool buffers_reserve_workspace(Buffers *buffers, int64_t bytes, bool *moved, Error *error);
void buffers_free(Buffers *buffers);

char *buffers_set(const Buffers *buffers, int set);
char *buffers_tensor(const Buffers *buffers, int set, int tensor);
// Where the tensor's view applies: in the first set, unless that holds it packed.
char *buffers_logical(const Buffers *buffers, int tensor);
void buffers_pointers(const Buffers *buffers, int set, void *pointers[MAX_TENSORS]);
char *buffers_workspace(const Buffers *buffers);

// As kernels take it, and before any packing.
int64_t tensor_bytes(const Tensor *tensor);
int64_t logical_bytes(const Tensor *tensor);

#endif
