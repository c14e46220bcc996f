// The providers `vllm` and `sglang`: the installed server's expert kernel, in each configuration.
#include "backend/devices.h"
#include "base/memory.h"
#include "base/progress.h"
#include "triton/expert_tables.h"
#include "triton/session.h"

#include <stdlib.h>

typedef struct {
    const Server *server;
    ProviderContext context;
    TritonSession *session;
    char fingerprint[DIGEST_TEXT_SIZE];
    bool has_problem;
    Instance *instances;
    bool *described;
    size_t count;
} State;

static json_t *subject(const State *state, const char *instance) {
    char *card = state->server->card_name(state->context.device->name);
    json_t *subject = json_pack("{s:s, s:s, s:s*}", "server", state->server->name, "card", card,
                                "instance", instance);
    free(card);
    return subject;
}

static void close_server(void *opaque) {
    State *state = opaque;
    triton_close(state->session);
    free(state->instances);
    free(state->described);
    free(state);
}

// Most machines have no server, and are told nothing unless they ask for it.
static bool open_server(const Server *server, const ProviderContext *context, void **opaque,
                        Text *about) {
    *opaque = NULL;
    if (device_is_cpu(context->device)) {
        text_add(about, "it needs a GPU");
        return true;
    }
    State *state = allocate(1, sizeof *state);
    *state = (State){.server = server, .context = *context, .session = triton_open(context)};
    Error error;
    json_t *reply = triton_ask(state->session, "identify", subject(state, NULL), &error);
    const char *description = error.text, *fingerprint = "";
    json_unpack(reply, "{s:s, s:s}", "about", &description, "fingerprint", &fingerprint);
    text_add(about, description);
    COPY_STRING(state->fingerprint, fingerprint);
    if (!reply && error.status == EXIT_FOUND && context->backend)
        note("gfxtune: warning: %s", error.text);
    if (reply)
        *opaque = state;
    else
        close_server(state);
    json_decref(reply);
    return true;
}

static Instance *add_instance(State *state, const char *name) {
    Instance *instance = APPEND(state->instances, state->count);
    COPY_STRING(instance->name, name);
    COPY_STRING(instance->fingerprint, state->fingerprint);
    return instance;
}

static void describe(void *opaque, size_t index) {
    State *state = opaque;
    Instance *instance = &state->instances[index];
    if (state->has_problem && !instance->declined[0] && !state->described[index])
        triton_describe(state->session, subject(state, instance->name), instance);
    state->described[index] = true;
}

// The provider's bare name stands for the configurations of a problem that it declines.
static void add_instances(State *state, const Problem *problem) {
    json_t *layer = subject(state, NULL);
    if (problem) {
        int64_t hidden = problem_integer(problem, is_first_product(problem) ? "k" : "n");
        json_object_set_new(layer, "hidden_size", json_integer(hidden));
        json_object_set_new(layer, "intermediate_size", json_integer(intermediate_size(problem)));
    }
    Error error;
    json_t *reply = triton_ask(state->session, "list", layer, &error);
    if (!reply)
        COPY_STRING(add_instance(state, state->server->name)->declined, error.text);
    const json_t *names = json_object_get(reply, "instances");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *name = json_array_get(names, i);
        add_instance(state, json_string_value(name))->is_default =
            json_equal(name, json_object_get(reply, "default"));
    }
    json_decref(reply);
}

static bool list(void *opaque, const Problem *problem, const Instance **instances, size_t *count,
                 Error *error) {
    (void)error;
    State *state = opaque;
    state->count = 0;
    state->has_problem = problem != NULL;
    triton_set_problem(state->session, problem);
    if (!problem || equal(problem->op->name, "grouped_gemm"))
        add_instances(state, problem);
    free(state->described);
    state->described = allocate(state->count, sizeof *state->described);
    for (size_t i = 0; i < state->count && !state->context.lists_names_only; i++)
        describe(state, i);
    *instances = state->instances;
    *count = state->count;
    return true;
}

static bool build(void *opaque, size_t index, Error *error) {
    const State *state = opaque;
    return triton_build(state->session, subject(state, state->instances[index].name), error);
}

static bool prepare(void *opaque, size_t index, Error *error) {
    State *state = opaque;
    const Instance *instance = &state->instances[index];
    describe(state, index);
    if (instance->declined[0])
        return fail(error, EXIT_USAGE, "%s", instance->declined);
    return triton_is_prepared(state->session, index) ||
           triton_prepare(state->session, index, subject(state, instance->name), error);
}

static bool stage(void *opaque, size_t index, void *const *tensors, void *workspace, Error *error) {
    return triton_enqueue(((State *)opaque)->session, index, true, tensors, workspace, error);
}

static bool enqueue(void *opaque, size_t index, void *const *tensors, void *workspace,
                    Error *error) {
    return triton_enqueue(((State *)opaque)->session, index, false, tensors, workspace, error);
}

#define DEFINE_PROVIDER(server)                                                                    \
    static bool open_##server(const ProviderContext *context, void **state, Text *about,           \
                              Error *error) {                                                      \
        (void)error;                                                                               \
        return open_server(&server##_server, context, state, about);                               \
    }                                                                                              \
    const Provider server##_provider = {.name = #server,                                           \
                                        .from_server = true,                                       \
                                        .open = open_##server,                                     \
                                        .close = close_server,                                     \
                                        .list = list,                                              \
                                        .describe = describe,                                      \
                                        .build = build,                                            \
                                        .prepare = prepare,                                        \
                                        .stage = stage,                                            \
                                        .enqueue = enqueue,                                        \
                                        .table_entry = expert_table_entry}

DEFINE_PROVIDER(vllm);
DEFINE_PROVIDER(sglang);
