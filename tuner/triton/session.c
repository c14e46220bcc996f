#include "triton/session.h"

#include "base/memory.h"
#include "harness/buffers.h"
#include "ops/dtype.h"
#include "triton/launch.h"
#include "triton/python.h"

#include <stdlib.h>

typedef struct {
    TritonLaunch *launches;
    size_t count; // 0 until it is prepared
} Program;

struct TritonSession {
    ProviderContext context;
    json_t *common; // to all requests: the device and the problem
    TritonLoader loader;
    Program *programs;
    size_t program_count;
};

TritonSession *triton_open(const ProviderContext *context) {
    const Device *device = context->device;
    TritonSession *session = allocate(1, sizeof *session);
    session->context = *context;
    session->loader = (TritonLoader){context->backend, device->shared_limit, json_object()};
    session->common = json_pack("{s:{s:s, s:s, s:i, s:I, s:s}}", "device", "arch", device->arch,
                                "name", device->name, "wave_size", device->wave_size,
                                "shared_limit", (json_int_t)device->shared_limit, "cache",
                                context->toolchain ? context->toolchain->folder : "");
    return session;
}

static void forget_program(const TritonSession *session, Program *program) {
    for (size_t i = 0; i < program->count; i++)
        triton_launch_free(&program->launches[i], session->context.backend);
    free(program->launches);
    *program = (Program){0};
}

static void forget_programs(TritonSession *session) {
    for (size_t i = 0; i < session->program_count; i++)
        forget_program(session, &session->programs[i]);
}

void triton_close(TritonSession *session) {
    if (!session)
        return;
    forget_programs(session);
    free(session->programs);
    json_decref(session->loader.modules); // they go with the process, and far faster
    json_decref(session->common);
    free(session);
}

static json_t *integers(const int64_t *values, int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_integer(values[i]));
    return list;
}

static json_t *problem_json(const Problem *problem) {
    json_t *fields = json_object(), *list = json_array();
    for (int i = 0; i < problem->op->field_count; i++) {
        Text text = {0};
        problem_field_text(problem, i, &text);
        json_object_set_new(fields, problem->op->fields[i].name, json_string(text_string(&text)));
        text_free(&text);
    }
    Tensor tensors[MAX_TENSORS];
    for (int i = 0, count = problem_tensors(problem, tensors); i < count; i++) {
        const Tensor *tensor = &tensors[i];
        const gfxtune_view *view = &tensor->view;
        json_array_append_new(list, json_pack("{s:s, s:s, s:I, s:o, s:o}", "name", tensor->name,
                                              "dtype", dtype_info(tensor->dtype)->name, "bytes",
                                              (json_int_t)tensor_bytes(tensor), "extents",
                                              integers(view->extents, (int)view->rank), "strides",
                                              integers(view->strides, (int)view->rank)));
    }
    return json_pack("{s:o, s:o}", "fields", fields, "tensors", list);
}

void triton_set_problem(TritonSession *session, const Problem *problem) {
    forget_programs(session);
    triton_loader_trim(&session->loader);
    json_object_set_new(session->common, "problem", problem ? problem_json(problem) : json_null());
}

json_t *triton_ask(const TritonSession *session, const char *action, json_t *subject,
                   Error *error) {
    json_t *reply = NULL;
    if (json_object_update(subject, session->common) == 0 &&
        json_object_set_new(subject, "do", json_string(action)) == 0)
        reply = python_ask(subject, error);
    else
        error_set(error, EXIT_USAGE, "Triton's source and the cache need paths in UTF-8");
    json_decref(subject);
    return reply;
}

// Any failure but a refusal comes up again in the build, which knows whom to blame.
void triton_describe(const TritonSession *session, json_t *subject, Instance *instance) {
    Error error;
    json_t *reply = triton_ask(session, "plan", subject, &error);
    const char *key = "";
    json_int_t workspace_bytes = instance->workspace_bytes;
    json_unpack(reply, "{s:s, s:I}", "build_key", &key, "workspace_bytes", &workspace_bytes);
    if (!reply && error.status == EXIT_USAGE)
        COPY_STRING(instance->declined, error.text);
    instance->workspace_bytes = workspace_bytes;
    instance->needs_build = reply ? key[0] != '\0' : !instance->declined[0];
    COPY_STRING(instance->build_key, key);
    json_decref(reply);
}

// A refusal comes up again in `triton_prepare`, where it makes the instance unsupported.
bool triton_build(const TritonSession *session, json_t *subject, Error *error) {
    json_t *reply = triton_ask(session, "build", subject, error);
    bool ok = reply || error->status == EXIT_USAGE;
    json_decref(reply);
    return ok;
}

bool triton_is_prepared(const TritonSession *session, size_t index) {
    return index < session->program_count && session->programs[index].count;
}

bool triton_prepare(TritonSession *session, size_t index, json_t *subject, Error *error) {
    while (session->program_count <= index)
        APPEND(session->programs, session->program_count);
    Program *program = &session->programs[index];
    json_t *reply = triton_ask(session, "build", subject, error);
    const json_t *launches = json_object_get(reply, "launches");
    bool ok = reply != NULL;
    for (size_t i = 0; ok && i < json_array_size(launches); i++)
        ok = triton_launch_read(APPEND(program->launches, program->count),
                                json_array_get(launches, i), &session->loader, error);
    if (!ok)
        forget_program(session, program);
    json_decref(reply);
    return ok;
}

bool triton_enqueue(const TritonSession *session, size_t index, bool staging, void *const *tensors,
                    void *workspace, Error *error) {
    const Program *program = &session->programs[index];
    for (size_t i = 0; i < program->count; i++)
        if (program->launches[i].is_staging == staging &&
            !triton_launch_enqueue(&program->launches[i], session->context.backend, tensors,
                                   workspace, error))
            return false;
    return true;
}
