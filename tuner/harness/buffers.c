#include "harness/buffers.h"

#include "base/number.h"
#include "ops/dtype.h"

enum { ALIGNMENT = 256 };
static const int64_t most_rotation_bytes = INT64_C(2) << 30;
// A routed launch may touch little of its tensors, and then needs many sets to fill a sample.
static const int64_t most_routed_rotation_bytes = INT64_C(16) << 30;

int64_t logical_bytes(const Tensor *tensor) {
    return ceil_div(view_span(&tensor->view) * dtype_info(tensor->dtype)->bits, 8);
}

int64_t tensor_bytes(const Tensor *tensor) {
    return tensor->packed_bytes ? tensor->packed_bytes : logical_bytes(tensor);
}

void block_free(const Backend *backend, Block *block) {
    if (block->memory)
        backend->release(block->memory, block->bytes);
    *block = (Block){0};
}

bool block_allocate(const Backend *backend, Block *block, int64_t bytes, Error *error) {
    block_free(backend, block);
    void *memory = NULL;
    if (!backend->allocate(bytes, &memory, error))
        return false;
    *block = (Block){memory, bytes};
    return true;
}

bool buffers_allocate(Buffers *buffers, const Backend *backend, const Problem *problem,
                      Error *error) {
    *buffers = (Buffers){.backend = backend, .first_output = -1, .set_count = 1};
    buffers->rotation_bytes =
        problem->op->table->route ? most_routed_rotation_bytes : most_rotation_bytes;
    int count = buffers->tensor_count = problem_tensors(problem, buffers->tensors);
    for (int i = 0; i < count; i++) {
        const Tensor *tensor = &buffers->tensors[i];
        bool is_output = tensor->role == TENSOR_OUTPUT;
        int64_t region =
            round_up(tensor_bytes(tensor), ALIGNMENT) + ALIGNMENT + 2 * (int64_t)GUARD_BYTES;
        buffers->regions[i + 1] =
            buffers->regions[i] + (tensor->role == TENSOR_UNUSED ? 0 : region);
        buffers->first_expected[i + 1] =
            buffers->first_expected[i] + (is_output ? view_count(&tensor->view) : 0);
        if (is_output && buffers->first_output < 0)
            buffers->first_output = i;
    }
    for (int i = 0; i < count; i++)
        if (buffers->tensors[i].packed_bytes &&
            !block_allocate(backend, &buffers->unpacked[i], logical_bytes(&buffers->tensors[i]),
                            error))
            return false;
    int64_t expected = buffers->first_expected[count] * (int64_t)sizeof(double);
    int64_t allowed = buffers->first_expected[count] * (int64_t)sizeof(float);
    int64_t needed = buffers->regions[count] + expected + allowed,
            available = backend->free_bytes();
    if (needed > available) {
        error_set(error, EXIT_MACHINE,
                  "the tensors and their reference need %.3g GiB, and %.3g GiB is free",
                  (double)needed * 0x1p-30, (double)available * 0x1p-30);
        error->out_of_memory = true;
        return false;
    }
    return block_allocate(buffers->backend, &buffers->first_set, buffers->regions[count], error) &&
           block_allocate(buffers->backend, &buffers->expected, expected, error) &&
           block_allocate(buffers->backend, &buffers->allowed, allowed, error);
}

void buffers_resize(Buffers *buffers, int wanted_sets) {
    block_free(buffers->backend, &buffers->other_sets);
    int64_t room = smaller(buffers->rotation_bytes, buffers->backend->free_bytes() / 2);
    int64_t others = smaller(wanted_sets - 1, room / buffers->first_set.bytes);
    Error ignored;
    if (others < 1 || !block_allocate(buffers->backend, &buffers->other_sets,
                                      others * buffers->first_set.bytes, &ignored))
        others = 0;
    buffers->set_count = 1 + (int)others;
}

bool buffers_reserve_workspace(Buffers *buffers, int64_t bytes, bool *moved, Error *error) {
    int64_t guarded = round_up(bytes, ALIGNMENT) + 2 * (int64_t)GUARD_BYTES;
    *moved = guarded > buffers->workspace.bytes;
    return !*moved || block_allocate(buffers->backend, &buffers->workspace, guarded, error);
}

void buffers_free(Buffers *buffers) {
    block_free(buffers->backend, &buffers->first_set);
    block_free(buffers->backend, &buffers->other_sets);
    block_free(buffers->backend, &buffers->expected);
    block_free(buffers->backend, &buffers->allowed);
    block_free(buffers->backend, &buffers->workspace);
    for (int i = 0; i < MAX_TENSORS; i++)
        block_free(buffers->backend, &buffers->unpacked[i]);
}

char *buffers_set(const Buffers *buffers, int set) {
    return set ? buffers->other_sets.memory + (set - 1) * buffers->first_set.bytes
               : buffers->first_set.memory;
}

char *buffers_tensor(const Buffers *buffers, int set, int tensor) {
    if (buffers->tensors[tensor].role == TENSOR_UNUSED)
        tensor = buffers->first_output;
    return buffers_set(buffers, set) + buffers->regions[tensor] + GUARD_BYTES + buffers->shift;
}

char *buffers_logical(const Buffers *buffers, int tensor) {
    char *unpacked = buffers->unpacked[tensor].memory;
    return unpacked ? unpacked : buffers_tensor(buffers, 0, tensor);
}

void buffers_pointers(const Buffers *buffers, int set, void *pointers[MAX_TENSORS]) {
    for (int i = 0; i < buffers->tensor_count; i++)
        pointers[i] = buffers_tensor(buffers, set, i);
}

char *buffers_workspace(const Buffers *buffers) {
    return buffers->workspace.memory + GUARD_BYTES;
}
