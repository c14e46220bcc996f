#include "harness/reference.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"
#include "harness/inputs.h"
#include "harness/verify.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_ROUNDS = 256, ELEMENTS_IN_ALL_ROUNDS = 1 << 24 };
// Each round of edge values has a routing of its own. The first ones are the hardest.
enum { LEAST_ROUTINGS = 2, WANTED_ROUTINGS = 4 };

static int round_of_values(const Harness *harness) {
    return (int)clamp(harness->value_rounds - 1, 0, harness->round);
}

// Each pass, and each round of the edge values, has inputs of its own.
static uint64_t seed_of(const Harness *harness, gfxtune_init init) {
    return (uint64_t)harness->conditions.seed * 4 + init +
           ((uint64_t)round_of_values(harness) << 48);
}

static bool launch_reference(Harness *harness, const char *entry, gfxtune_init init, Error *error) {
    const Buffers *buffers = &harness->buffers;
    uint64_t seed = seed_of(harness, init);
    gfxtune_reference_header header = {.expected = (double *)harness->buffers.expected.memory,
                                       .allowed = (float *)harness->buffers.allowed.memory,
                                       .init = init,
                                       .tolerance = fmax(1, harness->conditions.tolerance),
                                       .seed = random_next(&seed),
                                       .round = round_of_values(harness),
                                       .wanted_rounds = harness->checker->wanted_rounds,
                                       .factors_overlap = factors_overlap(&harness->buffers)};
    void *pointers[MAX_TENSORS];
    for (int i = 0, packed = 0; i < buffers->tensor_count; i++) {
        pointers[i] = buffers_logical(buffers, i);
        if (buffers->tensors[i].packed_bytes) {
            assert(packed < GFXTUNE_MOST_PACKED);
            header.packed[packed++] = buffers_tensor(buffers, 0, i);
        }
    }
    Call call;
    call_init(&call, &harness->problem);
    call_bind(&call, pointers, NULL);
    return checker_launch_reference(harness->checker, entry, &harness->problem, &call, &header,
                                    error);
}

static bool write_routing(const Harness *harness, gfxtune_init init, Error *error) {
    const Buffers *buffers = &harness->buffers;
    const OpTable *table = harness->problem.op->table;
    if (!table->route)
        return true;
    int32_t *values[MAX_TENSORS] = {0};
    for (int i = 0; i < buffers->tensor_count; i++)
        if (buffers->tensors[i].fill == FILL_ROUTING)
            values[i] = allocate((size_t)tensor_bytes(&buffers->tensors[i]), 1);
    table->route(&harness->problem, init == GFXTUNE_INIT_EDGE ? 1 + harness->round : 0, values);
    bool ok = true;
    for (int i = 0; i < buffers->tensor_count; i++) {
        ok = ok &&
             (!values[i] || buffers->backend->write(buffers_tensor(buffers, 0, i), values[i],
                                                    tensor_bytes(&buffers->tensors[i]), error));
        free(values[i]);
    }
    return ok;
}

bool make_inputs(Harness *harness, gfxtune_init init, Error *error) {
    bool has_packed = false;
    for (int i = 0; i < harness->buffers.tensor_count; i++)
        has_packed |= harness->buffers.tensors[i].packed_bytes != 0;
    return fill_inputs(harness->checker, &harness->buffers, init, seed_of(harness, init), error) &&
           write_routing(harness, init, error) &&
           launch_reference(harness, "prepare", init, error) &&
           (!has_packed || launch_reference(harness, "pack", init, error));
}

bool make_round_inputs(Harness *harness, Error *error) {
    return harness->round < harness->value_rounds
               ? make_inputs(harness, GFXTUNE_INIT_EDGE, error)
               : write_routing(harness, GFXTUNE_INIT_EDGE, error);
}

bool harness_compute_reference(Harness *harness, Error *error) {
    gfxtune_init init = harness->conditions.init;
    return (!harness->problem.op->table->route ||
            launch_reference(harness, "expect_unrouted", init, error)) &&
           launch_reference(harness, "reference", init, error) && record_checksums(harness, error);
}

bool count_rounds(Harness *harness, Error *error) {
    int64_t elements = 1, wanted = 0;
    for (int i = 0; i < harness->buffers.tensor_count; i++)
        if (harness->buffers.tensors[i].role != TENSOR_UNUSED)
            elements += view_count(&harness->buffers.tensors[i].view);
    if (!harness->buffers.backend->read(&wanted, harness->checker->wanted_rounds, sizeof wanted,
                                        error))
        return false;
    int64_t affordable = ELEMENTS_IN_ALL_ROUNDS / elements;
    harness->rounds = harness->value_rounds =
        (int)clamp(smaller(wanted, affordable), 1, MOST_ROUNDS);
    if (harness->problem.op->table->route)
        harness->rounds =
            (int)larger(harness->rounds, clamp(affordable, LEAST_ROUTINGS, WANTED_ROUTINGS));
    return true;
}
