#include "provider/provider.h"

#include "backend/devices.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/progress.h"
#include "base/suggest.h"
#include "provider/hosted.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

extern const Provider built_in_provider, user_provider, vllm_provider, sglang_provider;

// Known by name even to a build that lacks one, which may read another build's database.
static const char *const vendor_modules[] = {"rocblas.hip.so", "hipblaslt.hip.so",
                                             "miopen.hip.so",  "cublaslt.cuda.so",
                                             "cudnn.cuda.so",  "openblas.cpu.so"};

static Provider *providers;
static size_t provider_count;

static const Provider *named(const char *name) {
    for (size_t i = 0; i < provider_count; i++)
        if (equal(providers[i].name, name))
            return &providers[i];
    return NULL;
}

static const char *backend_of(const char *ending) {
    for (const char *const *backend = backend_names; *backend; backend++)
        if (starts_with(ending, *backend) && equal(ending + strlen(*backend), ".so"))
            return *backend;
    return NULL;
}

// The file's name tells all that the parent needs, so only workers run a module's code.
static void add_module(const char *path) {
    const char *file = file_name(path);
    size_t length = strspn(file, "abcdefghijklmnopqrstuvwxyz0123456789_");
    const char *backend = file[length] == '.' ? backend_of(file + length + 1) : NULL;
    if (!backend || length == 0 || length >= PROVIDER_NAME_SIZE)
        return;
    char *name = formatted("%.*s", (int)length, file);
    if (named(name)) {
        note("gfxtune: ignoring %s: there is already a provider named %s", path, name);
        free(name);
        return;
    }
    *APPEND(providers, provider_count) = hosted_provider(name, backend, duplicate(path));
}

static void add_users_modules(const char *search_path) {
    Strings folders = {0}, paths = {0};
    strings_add_split(&folders, search_path, ':');
    Error error;
    for (size_t i = 0; i < folders.count; i++)
        if (folders.items[i][0] && !list_folder(folders.items[i], ".so", &paths, &error))
            note("gfxtune: GFXTUNE_PROVIDER_PATH: %s", error.text);
    for (size_t i = 0; i < paths.count; i++)
        add_module(paths.items[i]);
    strings_free(&paths);
    strings_free(&folders);
}

static void find_providers(void) {
    *APPEND(providers, provider_count) = built_in_provider;
    *APPEND(providers, provider_count) = user_provider;
    char *folder = installed_path("lib/gfxtune");
    for (size_t i = 0; i < COUNT_OF(vendor_modules); i++) {
        char *path = formatted("%s/%s", folder, vendor_modules[i]);
        add_module(path);
        free(path);
    }
    free(folder);
    const char *search_path = getenv("GFXTUNE_PROVIDER_PATH");
    if (search_path)
        add_users_modules(search_path);
    // A user's module may have had one of these names before we did.
    if (!named("ck")) {
        char *path = installed_path("lib/gfxtune/ck.hip.so");
        add_module(path);
        free(path);
    }
    const Provider *servers[] = {&vllm_provider, &sglang_provider};
    for (size_t i = 0; i < COUNT_OF(servers); i++)
        if (!named(servers[i]->name))
            *APPEND(providers, provider_count) = *servers[i];
}

const Provider *provider_at(size_t index) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_providers);
    return index < provider_count ? &providers[index] : NULL;
}

const Provider *provider_find(const char *name, Error *error) {
    Suggestion suggestion = {.given = name};
    for (size_t i = 0; provider_at(i); i++) {
        if (equal(providers[i].name, name))
            return &providers[i];
        suggestion_offer(&suggestion, providers[i].name);
    }
    suggestion_refuse(&suggestion, "provider", error);
    return NULL;
}

bool provider_open(const Provider *provider, const ProviderContext *context, void **state,
                   Text *about, Error *error) {
    return provider->module ? hosted_open(provider, context, state, about, error)
                            : provider->open(context, state, about, error);
}
