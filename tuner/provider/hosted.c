#include "provider/hosted.h"

#include "base/files.h"
#include "base/memory.h"
#include "provider/include/gfxtune_provider.h"
#include "provider/library.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t id;
    bool prepared;
} Solution;

typedef struct {
    gfxtune_host host; // first, so that a module's calls lead back here
    const Provider *provider;
    const gfxtune_provider *module;
    const char *library_path;
    LoadedLibrary library;
    char version[128], fingerprint[DIGEST_TEXT_SIZE];
    Error failure;

    Problem problem;
    Strings field_texts;
    Tensor tensors[MAX_TENSORS];
    int tensor_count;
    void *const *data; // during a run
    Instance *instances;
    Solution *solutions;
    size_t count;
} Hosted;

static Hosted *hosted_of(const gfxtune_host *host) {
    return (Hosted *)host;
}

static bool record_failure(const gfxtune_host *host, const char *format, ...) {
    Error *failure = &hosted_of(host)->failure;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->text, sizeof failure->text, format, arguments);
    va_end(arguments);
    return false;
}

static void *load_library(const gfxtune_host *host, const char *const *names) {
    Hosted *hosted = hosted_of(host);
    bool ok = library_load(&hosted->library, names, hosted->library_path, hosted->provider->backend,
                           &hosted->failure);
    return ok ? hosted->library.handle : NULL;
}

static void set_version(const gfxtune_host *host, const char *format, ...) {
    Hosted *hosted = hosted_of(host);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(hosted->version, sizeof hosted->version, format, arguments);
    va_end(arguments);
    // In the list of a run's libraries, these end a version.
    for (char *at = hosted->version; *at; at++)
        if (strchr("(/;", *at) || iscntrl((unsigned char)*at))
            *at = '_';
}

static int field_index(const Hosted *hosted, const char *name) {
    return hosted->problem.op ? op_field(hosted->problem.op, name, NULL) : -1;
}

static const char *field_text(const gfxtune_host *host, const char *name) {
    const Hosted *hosted = hosted_of(host);
    int field = field_index(hosted, name);
    if (field >= 0)
        return hosted->field_texts.items[field];
    return hosted->problem.op && equal(name, "op") ? hosted->problem.op->name : "";
}

static Number field_number(const Hosted *hosted, const char *name, int axis) {
    const Op *op = hosted->problem.op;
    int field = field_index(hosted, name);
    if (field < 0 || axis < 0 || axis >= op->slots[field + 1] - op->slots[field])
        return whole(0);
    return hosted->problem.values[op->slots[field] + axis];
}

static int64_t field_integer(const gfxtune_host *host, const char *name, int axis) {
    Number number = field_number(hosted_of(host), name, axis);
    return number.is_real ? 0 : number.integer;
}

static double field_real(const gfxtune_host *host, const char *name) {
    Number number = field_number(hosted_of(host), name, 0);
    return number.is_real ? number.real : (double)number.integer;
}

static void *tensor_data(const gfxtune_host *host, const char *name) {
    const Hosted *hosted = hosted_of(host);
    for (int i = 0; hosted->data && i < hosted->tensor_count; i++)
        if (equal(hosted->tensors[i].name, name))
            return hosted->data[i];
    return NULL;
}

static void add_instance(Hosted *hosted, const char *name, const gfxtune_solution *solution) {
    for (size_t i = 0; i < hosted->count; i++)
        if (equal(hosted->instances[i].name, name))
            return;
    size_t count = hosted->count;
    *APPEND(hosted->solutions, count) = (Solution){.id = solution->id};
    Instance *instance = APPEND(hosted->instances, hosted->count);
    instance->workspace_bytes = solution->workspace_bytes;
    instance->is_default = solution->is_default;
    COPY_STRING(instance->name, name);
    COPY_STRING(instance->fingerprint, hosted->fingerprint);
    if (solution->refusal)
        COPY_STRING(instance->declined, solution->refusal[0] ? solution->refusal : "refused");
}

// The provider's bare name stands for the solutions that it could not offer.
static void decline(Hosted *hosted, const char *reason) {
    add_instance(hosted, hosted->provider->name, &(gfxtune_solution){.refusal = reason});
}

static bool is_fit_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_.+-=", *at))
            return false;
    return !ends_with(name, ".") && strlen(name) < INSTANCE_NAME_SIZE;
}

static void offer(const gfxtune_host *host, const gfxtune_solution *solution) {
    Hosted *hosted = hosted_of(host);
    char *name = formatted("%s.%s", hosted->provider->name, solution->name ? solution->name : "");
    if (!is_fit_name(name))
        decline(hosted, "a solution's name is empty or too long, or holds more than letters, "
                        "digits and _.+-=");
    else if (solution->workspace_bytes < 0)
        decline(hosted, "a solution's workspace_bytes is negative");
    else
        add_instance(hosted, name, solution);
    free(name);
}

static bool has_word(const char *words, const char *word) {
    Strings list = {0};
    strings_add_split(&list, words ? words : "", ' ');
    bool found = strings_contain(&list, word);
    strings_free(&list);
    return found;
}

static void forget_problem(Hosted *hosted) {
    strings_free(&hosted->field_texts);
    free(hosted->instances);
    free(hosted->solutions);
    hosted->instances = NULL;
    hosted->solutions = NULL;
    hosted->count = 0;
    hosted->problem.op = NULL;
}

static bool adopt_problem(Hosted *hosted, const Problem *problem) {
    hosted->problem = *problem;
    hosted->tensor_count = problem_tensors(problem, hosted->tensors);
    for (int i = 0; i < problem->op->field_count; i++) {
        Text text = {0};
        problem_field_text(problem, i, &text);
        strings_add(&hosted->field_texts, text_string(&text));
        text_free(&text);
    }
    Strings handles = {0};
    strings_add_split(&handles, hosted->module->handles ? hosted->module->handles : "", ' ');
    const char *unhandled = problem_unhandled(problem, &handles);
    strings_free(&handles);
    return !unhandled || record_failure(&hosted->host, "does not handle %s", unhandled);
}

// For a module that fails without saying why.
static const gfxtune_host *fresh_host(Hosted *hosted) {
    COPY_STRING(hosted->failure.text, "the provider gave no reason");
    return &hosted->host;
}

static bool list(void *state, const Problem *problem, const Instance **instances, size_t *count,
                 Error *error) {
    (void)error;
    Hosted *hosted = state;
    forget_problem(hosted);
    if (problem && has_word(hosted->module->ops, problem->op->name)) {
        if (!adopt_problem(hosted, problem) || !hosted->module->list(fresh_host(hosted)))
            decline(hosted, hosted->failure.text);
        if (hosted->count == 0)
            decline(hosted, "the library has no solution");
    }
    *instances = hosted->instances;
    *count = hosted->count;
    return true;
}

static bool prepare(void *state, size_t index, Error *error) {
    Hosted *hosted = state;
    Solution *solution = &hosted->solutions[index];
    solution->prepared = solution->prepared || !hosted->module->prepare ||
                         hosted->module->prepare(fresh_host(hosted), solution->id);
    return solution->prepared || fail(error, EXIT_FOUND, "%s", hosted->failure.text);
}

static bool enqueue(void *state, size_t index, void *const *tensors, void *workspace,
                    Error *error) {
    Hosted *hosted = state;
    hosted->data = tensors;
    bool ok = hosted->module->run(fresh_host(hosted), hosted->solutions[index].id, workspace,
                                  hosted->instances[index].workspace_bytes);
    hosted->data = NULL;
    return ok || fail(error, EXIT_MACHINE, "%s", hosted->failure.text);
}

static void close_module(void *state) {
    Hosted *hosted = state;
    if (hosted->module->close)
        hosted->module->close(&hosted->host);
    forget_problem(hosted);
    free(hosted);
}

Provider hosted_provider(const char *name, const char *backend, const char *module) {
    return (Provider){.name = name,
                      .backend = backend,
                      .module = module,
                      .close = close_module,
                      .list = list,
                      .prepare = prepare,
                      .enqueue = enqueue};
}

static const gfxtune_provider *load_module(const char *path, Error *error) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const gfxtune_provider *module = library ? dlsym(library, "gfxtune_provider_module") : NULL;
    if (!module)
        error_set(error, EXIT_USAGE, "%s is not a provider that loads: %s", path, dlerror());
    else if (module->abi < 1 || module->abi > GFXTUNE_PROVIDER_ABI)
        error_set(error, EXIT_USAGE, "%s has ABI %d, and this gfxtune knows 1 to %d", path,
                  module->abi, GFXTUNE_PROVIDER_ABI);
    else if (!module->ops || !module->list || !module->run)
        error_set(error, EXIT_USAGE, "%s must set ops, list and run", path);
    else
        return module;
    return NULL;
}

// The fingerprint covers the library's version and the module's own code, so that a change to
// either has its solutions tried again. It leaves out their paths: the same build may lie anywhere.
static void identify(Hosted *hosted, Text *about) {
    const Provider *provider = hosted->provider;
    Text module = {0};
    Error ignored;
    read_file(provider->module, &module, &ignored);
    Digest digest = digest_start();
    digest_add(&digest, hosted->version);
    digest_add_bytes(&digest, text_string(&module), module.length);
    digest_text(&digest, hosted->fingerprint);
    text_free(&module);
    text_printf(about, "%s %s (%s)", provider->name,
                hosted->version[0] ? hosted->version : hosted->fingerprint,
                hosted->library.path ? hosted->library.path : provider->module);
}

bool hosted_open(const Provider *provider, const ProviderContext *context, void **state,
                 Text *about, Error *error) {
    *state = NULL;
    if (!context->backend || !file_exists(provider->module)) {
        text_add(about, context->backend ? "its headers were missing when gfxtune was built"
                                         : "it needs a device");
        return true;
    }
    const gfxtune_provider *module = load_module(provider->module, error);
    char *folder = installed_path("lib/gfxtune/");
    bool is_ours = starts_with(provider->module, folder);
    free(folder);
    if (!module && is_ours) // the library that it links has gone, which is no mistake of the user's
        text_add(about, error->text);
    if (!module)
        return is_ours;
    const Device *device = context->device;
    Hosted *hosted = allocate(1, sizeof *hosted);
    *hosted = (Hosted){.host = {.arch = device->arch,
                                .device = device->ordinal,
                                .cu_count = device->cu_count,
                                .stream = context->backend->stream(),
                                .fail = record_failure,
                                .load_library = load_library,
                                .set_version = set_version,
                                .text = field_text,
                                .integer = field_integer,
                                .real = field_real,
                                .offer = offer,
                                .data = tensor_data,
                                .cache_folder = context->toolchain->folder},
                       .provider = provider,
                       .module = module,
                       .library_path = context->library_path};
    if (!module->open || module->open(fresh_host(hosted))) {
        identify(hosted, about);
        *state = hosted;
        return true;
    }
    text_add(about, hosted->failure.text);
    bool dispensable = !hosted->library.was_chosen;
    free(hosted);
    return dispensable ||
           fail(error, EXIT_MACHINE, "%s, from --library-path: %s", provider->name, about->data);
}
