// hipBLASLt and cuBLASLt as providers of GEMM instances.
#include "base/memory.h"
#include "base/number.h"
#include "ops/dtype.h"
#include "provider/blaslt_api.h"
#include "provider/provider.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const uint64_t workspace_limit = UINT64_C(256) << 20;

enum { TENSOR_A, TENSOR_B, TENSOR_C, TENSOR_OUT };
enum { FIRST, SECOND, OUTPUT, LAYOUT_COUNT };

typedef struct {
    uint64_t words[LT_LARGEST_ALGORITHM / sizeof(uint64_t)];
} Algorithm;

typedef struct {
    LtLibrary lt;
    const Backend *backend;
    char fingerprint[DIGEST_TEXT_SIZE];

    // The library is column-major, so a row-major output is computed as B^T * A^T.
    bool swapped;
    float alpha, beta;
    void *description, *layouts[LAYOUT_COUNT], *preference;
    Instance *instances;
    Algorithm *algorithms;
    size_t count;
} State;

static void forget_problem(State *state) {
    if (state->description)
        state->lt.destroy_description(state->description);
    if (state->preference)
        state->lt.destroy_preference(state->preference);
    for (int i = 0; i < LAYOUT_COUNT; i++) {
        if (state->layouts[i])
            state->lt.destroy_layout(state->layouts[i]);
        state->layouts[i] = NULL;
    }
    state->description = state->preference = NULL;
    state->count = 0;
}

static void close_library(void *opaque) {
    State *state = opaque;
    forget_problem(state);
    lt_close(&state->lt);
    free(state->instances);
    free(state->algorithms);
    free(state);
}

static bool open_library(const LtDialect *dialect, const ProviderContext *context, void **opaque,
                         Text *about, Error *error) {
    *opaque = NULL;
    if (!context->backend) {
        text_add(about, "it needs a device");
        return true;
    }
    State *state = allocate(1, sizeof *state);
    bool ok = lt_open(&state->lt, dialect, context->library_path, about, error);
    if (!ok || !state->lt.library) {
        close_library(state);
        return ok || fail_within(error, "%s", dialect->name);
    }
    state->backend = context->backend;
    state->instances = allocate((size_t)dialect->most_suggestions + 1, sizeof *state->instances);
    state->algorithms = allocate((size_t)dialect->most_suggestions + 1, sizeof *state->algorithms);
    // The version, not the path: the same build may lie anywhere.
    Digest digest = digest_start();
    digest_add_bytes(&digest, text_string(about), strcspn(text_string(about), "("));
    digest_text(&digest, state->fingerprint);
    *opaque = state;
    return true;
}

static bool check(const State *state, int status, const char *doing, Error *error) {
    return status == LT_SUCCESS || fail(error, EXIT_MACHINE, "%s refused %s, with status %d",
                                        state->lt.dialect->name, doing, status);
}

static int library_type(int dtype) {
    if (dtype == GFXTUNE_F16)
        return LT_TYPE_F16;
    return dtype == GFXTUNE_BF16 ? LT_TYPE_BF16 : LT_TYPE_F32;
}

// In memory a row-major matrix is its column-major transpose.
static bool describe_matrix(State *state, int which, const Tensor *tensor, bool row_major,
                            Error *error) {
    const LtLibrary *lt = &state->lt;
    const gfxtune_view *view = &tensor->view;
    int inner = row_major ? 2 : 1, outer = 3 - inner;
    if (larger(larger(view->extents[0], view->extents[outer]), view->strides[outer]) > INT32_MAX)
        return fail(error, EXIT_USAGE, "sizes must be below 2^31");
    int32_t batch = (int32_t)view->extents[0];
    void **layout = &state->layouts[which];
    int32_t operation = row_major == state->swapped ? lt->dialect->operation_plain
                                                    : lt->dialect->operation_transposed;
    int attribute = which == FIRST ? lt->dialect->transpose_a : lt->dialect->transpose_b;
    return check(state,
                 lt->create_layout(layout, library_type(tensor->dtype),
                                   (uint64_t)view->extents[inner], (uint64_t)view->extents[outer],
                                   view->strides[outer]),
                 "a layout", error) &&
           check(state, lt->set_layout(*layout, lt->dialect->layout_batch, &batch, sizeof batch),
                 "the batch", error) &&
           (batch == 1 || check(state,
                                lt->set_layout(*layout, lt->dialect->layout_stride,
                                               &view->strides[0], sizeof(int64_t)),
                                "a stride", error)) &&
           (which == OUTPUT ||
            check(state,
                  lt->set_description(state->description, attribute, &operation, sizeof operation),
                  "a transpose", error));
}

static bool prefer(State *state, int attribute, const void *value, size_t bytes, Error *error) {
    return check(state, state->lt.set_preference(state->preference, attribute, value, bytes),
                 "a preference", error);
}

static bool set_preferences(State *state, uint32_t align, Error *error) {
    if (!check(state, state->lt.create_preference(&state->preference), "a preference", error) ||
        !prefer(state, LT_PREFERENCE_WORKSPACE, &workspace_limit, sizeof workspace_limit, error))
        return false;
    if (!state->lt.dialect->is_cuda)
        return align >= 16 || fail(error, EXIT_USAGE, "needs align >= 16");
    // Split-K partials in the output's type would lose the precision that we ask of ourselves.
    uint32_t reductions = LT_REDUCE_IN_COMPUTE_TYPE;
    bool ok = prefer(state, LT_PREFERENCE_REDUCTIONS, &reductions, sizeof reductions, error);
    for (int i = 0; ok && i < 4; i++)
        ok = prefer(state, LT_PREFERENCE_ALIGNMENT_A + i, &align, sizeof align, error);
    return ok;
}

static bool describe_problem(State *state, const Problem *problem, Error *error) {
    Tensor tensors[MAX_TENSORS];
    problem_tensors(problem, tensors);
    int dtype = tensors[TENSOR_A].dtype;
    if (problem->epilogue[0] ||
        (dtype != GFXTUNE_F32 && dtype != GFXTUNE_F16 && dtype != GFXTUNE_BF16))
        return fail(error, EXIT_USAGE, "needs f32, f16 or bf16, and no epilogue");
    bool swapped = state->swapped = problem_integer(problem, "out_row_major");
    state->alpha = (float)problem_value(problem, "alpha").real;
    state->beta = (float)problem_value(problem, "beta").real;
    return check(state,
                 state->lt.create_description(&state->description, state->lt.dialect->compute_f32,
                                              LT_TYPE_F32),
                 "the types", error) &&
           describe_matrix(state, swapped ? SECOND : FIRST, &tensors[TENSOR_A],
                           problem_integer(problem, "a_row_major"), error) &&
           describe_matrix(state, swapped ? FIRST : SECOND, &tensors[TENSOR_B],
                           problem_integer(problem, "b_row_major"), error) &&
           describe_matrix(state, OUTPUT, &tensors[TENSOR_OUT], swapped, error) &&
           set_preferences(state, (uint32_t)problem_integer(problem, "align"), error);
}

// NULL when the name is listed already.
static Instance *add_instance(State *state, const char *name) {
    for (size_t i = 0; i < state->count; i++)
        if (equal(state->instances[i].name, name))
            return NULL;
    Instance *instance = &state->instances[state->count++];
    *instance = (Instance){0};
    COPY_STRING(instance->name, name);
    COPY_STRING(instance->fingerprint, state->fingerprint);
    return instance;
}

static void add_suggestion(State *state, const char *result, bool is_default) {
    const LtDialect *dialect = state->lt.dialect;
    int32_t status = 0;
    memcpy(&status, result + dialect->result_state_at, sizeof status);
    Text name = {0};
    lt_algorithm_name(&state->lt, result, &name);
    Instance *instance = status == LT_SUCCESS ? add_instance(state, text_string(&name)) : NULL;
    text_free(&name);
    if (!instance)
        return;
    instance->is_default = is_default;
    memcpy(&instance->workspace_bytes, result + dialect->result_workspace_at, sizeof(int64_t));
    memcpy(&state->algorithms[state->count - 1], result, dialect->algorithm_bytes);
}

// A program that does not tune asks for one suggestion, so that is the default.
static bool add_suggestions(State *state, int most, Error *error) {
    const LtLibrary *lt = &state->lt;
    char *results = allocate((size_t)most, lt->dialect->result_bytes);
    int count = 0;
    int status = lt->suggest(lt->handle, state->description, state->layouts[FIRST],
                             state->layouts[SECOND], state->layouts[OUTPUT], state->layouts[OUTPUT],
                             state->preference, most, results, &count);
    for (int i = 0; status == LT_SUCCESS && i < smaller(count, most); i++)
        add_suggestion(state, results + (size_t)i * lt->dialect->result_bytes, most == 1);
    free(results);
    return check(state, status, "the problem", error);
}

static bool list(void *opaque, const Problem *problem, const Instance **instances, size_t *count,
                 Error *error) {
    (void)error;
    State *state = opaque;
    forget_problem(state);
    if (problem && equal(problem->op->name, "gemm")) {
        Error reason = {.text = "the library has no solution"};
        if (describe_problem(state, problem, &reason) && add_suggestions(state, 1, &reason))
            add_suggestions(state, state->lt.dialect->most_suggestions, &reason);
        Instance *none = state->count ? NULL : add_instance(state, state->lt.dialect->name);
        if (none)
            COPY_STRING(none->declined, reason.text);
    }
    *instances = state->instances;
    *count = state->count;
    return true;
}

static bool prepare(void *state, size_t index, Error *error) {
    (void)state, (void)index, (void)error;
    return true;
}

static bool enqueue(void *opaque, size_t index, void *const *tensors, void *workspace,
                    Error *error) {
    State *state = opaque;
    void *const *layouts = state->layouts;
    int status =
        state->lt.matmul(state->lt.handle, state->description, &state->alpha,
                         tensors[state->swapped ? TENSOR_B : TENSOR_A], layouts[FIRST],
                         tensors[state->swapped ? TENSOR_A : TENSOR_B], layouts[SECOND],
                         &state->beta, tensors[TENSOR_C], layouts[OUTPUT], tensors[TENSOR_OUT],
                         layouts[OUTPUT], &state->algorithms[index], workspace,
                         (size_t)state->instances[index].workspace_bytes, state->backend->stream());
    return check(state, status, "the launch", error);
}

static bool open_hipblaslt(const ProviderContext *context, void **state, Text *about,
                           Error *error) {
    return open_library(&hipblaslt_dialect, context, state, about, error);
}

static bool open_cublaslt(const ProviderContext *context, void **state, Text *about, Error *error) {
    return open_library(&cublaslt_dialect, context, state, about, error);
}

const Provider hipblaslt_provider = {"hipblaslt", "hip", open_hipblaslt, close_library,
                                     list,        NULL,  prepare,        enqueue};
const Provider cublaslt_provider = {"cublaslt", "cuda", open_cublaslt, close_library,
                                    list,       NULL,   prepare,       enqueue};
