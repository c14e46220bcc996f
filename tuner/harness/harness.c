#include "harness/harness.h"

#include "base/files.h"
#include "base/memory.h"
#include "harness/inputs.h"
#include "harness/npy.h"
#include "harness/reference.h"
#include "harness/subject.h"
#include "harness/verify.h"

#include <stdlib.h>
#include <unistd.h>

enum { USUAL_ALIGN = 16 };

bool harness_open(Harness *harness, Checker *checker, const Problem *problem, Error *error) {
    *harness = (Harness){.checker = checker, .problem = *problem, .bytes = problem_bytes(problem)};
    return buffers_allocate(&harness->buffers, checker->backend, problem, error);
}

void harness_close(Harness *harness) {
    forget_recordings(harness);
    buffers_free(&harness->buffers);
    harness->checker = NULL;
}

bool harness_load(Harness *harness, const Conditions *conditions, Error *error) {
    Buffers *buffers = &harness->buffers;
    forget_recordings(harness);
    harness->conditions = *conditions;
    // Timing uses what an allocator gives, unless the problem itself says that pointers are worse.
    int64_t align = problem_integer(&harness->problem, "align");
    buffers->shift = conditions->awkward || align < USUAL_ALIGN ? align : 0;
    if (conditions->cold && !checker_reserve_scratch(harness->checker, INT32_MAX, error))
        return false;
    if (conditions->as_server && !checker_use_two_streams(harness->checker, error))
        return false;
    // No launch of a cold sample may find what an earlier one left in the cache.
    buffers_resize(buffers, conditions->cold ? conditions->launches : 1);
    if (conditions->cold)
        harness->conditions.launches = buffers->set_count;

    harness->output_poisoned = true;
    harness->round = 0;
    bool ok = buffers->backend->fill(harness->checker->wanted_rounds, 0, sizeof(int64_t), error) &&
              make_inputs(harness, conditions->init, error) &&
              (conditions->init != GFXTUNE_INIT_EDGE || count_rounds(harness, error)) &&
              poison_outputs(harness, 0, error) &&
              (!conditions->verify || harness_compute_reference(harness, error));
    for (int set = 1; ok && set < buffers->set_count; set++)
        ok = buffers->backend->copy(buffers_set(buffers, set), buffers_set(buffers, 0),
                                    buffers->first_set.bytes, error);
    return ok && buffers->backend->wait(error);
}

static bool dump_tensor(const Harness *harness, int index, const char *folder, Error *error) {
    const Buffers *buffers = &harness->buffers;
    const Tensor *tensor = &buffers->tensors[index];
    char *path = formatted("%s/%s.npy", folder, tensor->name);
    if (tensor->role == TENSOR_UNUSED) { // an earlier dump's would pass for this problem's
        unlink(path);
        free(path);
        return true;
    }
    void *data = allocate((size_t)logical_bytes(tensor), 1);
    bool ok = buffers->backend->read(data, buffers_logical(buffers, index), logical_bytes(tensor),
                                     error) &&
              npy_write(path, tensor, harness->checker->device->arch, data, error);
    free(data);
    free(path);
    return ok;
}

bool harness_dump(Harness *harness, const Subject *subject, const char *folder, Error *error) {
    Outcome outcome;
    void *pointers[MAX_TENSORS];
    buffers_pointers(&harness->buffers, 0, pointers);
    harness->output_poisoned = false;
    bool ok = make_folders(folder, error) && subject_prepare(harness, subject, &outcome, error) &&
              outcome.status == STATUS_OK && poison_outputs(harness, 0, error) &&
              subject_stage(harness, subject, error) &&
              subject_enqueue(harness, subject, pointers, error);
    for (int i = 0; ok && i < harness->buffers.tensor_count; i++)
        ok = dump_tensor(harness, i, folder, error);
    return ok;
}
