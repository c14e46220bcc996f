#include "harness/inputs.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"
#include "ops/dtype.h"

#include <stdlib.h>

enum { UNPAIRED_TERMS = 15, LONGEST_WINDOW = 1 << 20, NAN_BYTE = 0xff };

gfxtune_check_args tensor_arguments(const Buffers *buffers, int set, int tensor,
                                    const gfxtune_view *view) {
    int dtype = buffers->tensors[tensor].dtype;
    return (gfxtune_check_args){.data = buffers_tensor(buffers, set, tensor),
                                .view = *view,
                                .count = view_count(view),
                                .dtype = dtype,
                                .element_bytes = dtype_info(dtype)->bytes,
                                .poison = dtype_info(dtype)->poison,
                                .axis = -1};
}

static bool is_factor(const Tensor *tensor) {
    return tensor->role == TENSOR_LEFT_FACTOR || tensor->role == TENSOR_RIGHT_FACTOR;
}

// Rows of 4-bit elements are filled to whole bytes, which their even leading dimension has room
// for.
static gfxtune_check_args fill_arguments(const Buffers *buffers, int index, int *axis) {
    const Tensor *tensor = &buffers->tensors[index];
    gfxtune_view view = tensor->view;
    if (dtype_info(tensor->dtype)->bits < 8)
        view.extents[tensor->summed_axis] = round_up(view.extents[tensor->summed_axis], 2);
    view = view_stored(&view, axis);
    // Threads would race for the places that elements share, and edge values must come out the same
    // each time. The reference sees to that for factors.
    if (!is_factor(tensor) && !view_is_disjoint(&view))
        view = (gfxtune_view){1, {view_span(&view)}, {1}};
    gfxtune_check_args arguments = tensor_arguments(buffers, 0, index, &view);
    arguments.data = buffers_logical(buffers, index);
    return arguments;
}

static bool fill_random(const Checker *checker, const Buffers *buffers, int tensor,
                        gfxtune_init init, uint64_t seed, Error *error) {
    gfxtune_check_args arguments = fill_arguments(buffers, tensor, NULL);
    const Block *scratch = checker->scratch;
    if (!checker_reserve_scratch(checker, arguments.count * 4, error))
        return false;
    arguments.source = scratch->memory;
    arguments.init = init;
    for (int64_t total = arguments.count; arguments.first < total;
         arguments.first += arguments.count) {
        arguments.count = smaller(total - arguments.first, scratch->bytes / 4);
        if (!checker->backend->random((uint32_t *)scratch->memory, arguments.count, seed,
                                      arguments.first, error) ||
            !checker_launch(checker, CHECK_FILL_INPUT, &arguments, error))
            return false;
    }
    return true;
}

// For each position, the one that it repeats, or -1. The same seed gives the same pairs.
static int32_t *choose_partners(int64_t count, uint64_t seed) {
    int32_t *order = allocate((size_t)count, sizeof *order);
    int32_t *partners = allocate((size_t)count, sizeof *partners);
    for (int32_t i = 0; i < count; i++) {
        uint64_t other = random_next(&seed) % (uint64_t)(i + 1);
        order[i] = order[other];
        order[other] = i;
        partners[i] = -1;
    }
    for (int64_t i = UNPAIRED_TERMS; i + 1 < count; i += 2)
        partners[order[i + 1]] = order[i];
    free(order);
    return partners;
}

// With all but a few products cancelling, every sum is small, so each term shows in any type.
static bool pair_terms(const Checker *checker, const Buffers *buffers, int tensor, uint64_t seed,
                       Error *error) {
    const Tensor *factor = &buffers->tensors[tensor];
    int axis = factor->summed_axis;
    int64_t depth = factor->view.extents[axis];
    gfxtune_check_args arguments = fill_arguments(buffers, tensor, &axis);
    arguments.axis = axis;
    arguments.window = smaller(factor->summed_run ? factor->summed_run : depth, LONGEST_WINDOW);
    arguments.paired = depth / arguments.window * arguments.window;
    arguments.sign = factor->role == TENSOR_LEFT_FACTOR ? 1 : -1;
    if (!checker_reserve_scratch(checker, arguments.window * 4, error))
        return false;
    arguments.source = checker->scratch->memory;
    int32_t *partners = choose_partners(arguments.window, seed);
    bool ok =
        checker->backend->write(checker->scratch->memory, partners, arguments.window * 4, error) &&
        checker_launch(checker, CHECK_PAIR_TERMS, &arguments, error);
    free(partners);
    return ok;
}

// A factor that a whole batch shares does not count.
bool factors_overlap(const Buffers *buffers) {
    for (int i = 0; i < buffers->tensor_count; i++) {
        gfxtune_view view = buffers->tensors[i].view;
        if (buffers->tensors[i].batched && view.strides[0] == 0)
            view.extents[0] = 1;
        if (is_factor(&buffers->tensors[i]) && !view_is_disjoint(&view))
            return true;
    }
    return false;
}

// Packed scales are padded with zeros, which kernels may read.
static bool clear_input(const Buffers *buffers, int index, Error *error) {
    const Tensor *tensor = &buffers->tensors[index];
    return buffers->backend->fill(buffers_set(buffers, 0) + buffers->regions[index], NAN_BYTE,
                                  buffers->regions[index + 1] - buffers->regions[index], error) &&
           (!tensor->packed_bytes || tensor->fill == FILL_VALUES ||
            buffers->backend->fill(buffers_tensor(buffers, 0, index), 0, tensor->packed_bytes,
                                   error));
}

bool fill_inputs(const Checker *checker, const Buffers *buffers, gfxtune_init init, uint64_t seeds,
                 Error *error) {
    uint64_t pairing_seed = random_next(&seeds);
    for (int i = 0; i < buffers->tensor_count; i++) {
        const Tensor *tensor = &buffers->tensors[i];
        if (!tensor_is_input(tensor))
            continue;
        if (!clear_input(buffers, i, error) ||
            (tensor->fill == FILL_VALUES &&
             !fill_random(checker, buffers, i, init, random_next(&seeds), error)) ||
            (is_factor(tensor) && init == GFXTUNE_INIT_INTEGER &&
             !pair_terms(checker, buffers, i, pairing_seed, error)))
            return false;
    }
    return true;
}
