#include "provider/blaslt_api.h"

#include "base/files.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

const LtDialect hipblaslt_dialect = {
    .name = "hipblaslt",
    .prefix = "hipblasLt",
    .sonames = {"libhipblaslt.so.1", "libhipblaslt.so.0", "libhipblaslt.so"},
    .operation_plain = 111,
    .operation_transposed = 112,
    .compute_f32 = 2,
    .layout_batch = 0,
    .layout_stride = 1,
    .transpose_a = 0,
    .transpose_b = 1,
    .algorithm_bytes = 24,
    .result_bytes = 56,
    .result_workspace_at = 24,
    .result_state_at = 32,
    .most_suggestions = 8192,
};

const LtDialect cublaslt_dialect = {
    .name = "cublaslt",
    .prefix = "cublasLt",
    .sonames = {"libcublasLt.so.13", "libcublasLt.so.12", "libcublasLt.so"},
    .is_cuda = true,
    .operation_plain = 0,
    .operation_transposed = 1,
    .compute_f32 = 68,
    .layout_batch = 5,
    .layout_stride = 6,
    .transpose_a = 3,
    .transpose_b = 4,
    .algorithm_bytes = 64,
    .result_bytes = 96,
    .result_workspace_at = 64,
    .result_state_at = 72,
    .most_suggestions = 64,
};

// Without a folder, the loader searches. A file that is there but does not load is an error.
static bool load_from(LtLibrary *lt, const char *folder, Error *error) {
    bool ok = true;
    for (const char *const *name = lt->dialect->sonames; ok && *name && !lt->library; name++) {
        char *path = folder ? formatted("%s/%s", folder, *name) : duplicate(*name);
        lt->library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        if (!lt->library && folder && file_exists(path))
            ok = fail(error, EXIT_MACHINE, "%s", dlerror());
        free(path);
    }
    return ok;
}

static bool bind(const LtLibrary *lt, const char *name, void *function, Error *error) {
    char *symbol = formatted("%s%s", lt->dialect->prefix, name);
    void *address = dlsym(lt->library, symbol);
    free(symbol);
    memcpy(function, (const void *)&address, sizeof address);
    return address || fail(error, EXIT_MACHINE, "%s", dlerror());
}

#define BIND(name, function) bind(lt, name, (void *)&(function), error)

static bool bind_all(LtLibrary *lt, Error *error) {
    return BIND("Create", lt->create) && BIND("Destroy", lt->destroy) &&
           BIND("MatrixLayoutCreate", lt->create_layout) &&
           BIND("MatrixLayoutSetAttribute", lt->set_layout) &&
           BIND("MatrixLayoutDestroy", lt->destroy_layout) &&
           BIND("MatmulDescCreate", lt->create_description) &&
           BIND("MatmulDescSetAttribute", lt->set_description) &&
           BIND("MatmulDescDestroy", lt->destroy_description) &&
           BIND("MatmulPreferenceCreate", lt->create_preference) &&
           BIND("MatmulPreferenceSetAttribute", lt->set_preference) &&
           BIND("MatmulPreferenceDestroy", lt->destroy_preference) &&
           BIND("MatmulAlgoGetHeuristic", lt->suggest) && BIND("Matmul", lt->matmul) &&
           (!lt->dialect->is_cuda || BIND("MatmulAlgoConfigGetAttribute", lt->read_algorithm));
}

static bool add_version(const LtLibrary *lt, Text *about, Error *error) {
    if (lt->dialect->is_cuda) {
        size_t (*get_version)(void) = NULL;
        if (!BIND("GetVersion", get_version))
            return false;
        text_printf(about, "%s %zu", lt->dialect->name, get_version());
        return true;
    }
    int (*get_version)(void *, int *) = NULL, (*get_revision)(void *, char *) = NULL;
    if (!BIND("GetVersion", get_version) || !BIND("GetGitRevision", get_revision))
        return false;
    int version = 0;
    char revision[129] = "";
    if (get_version(lt->handle, &version) != LT_SUCCESS ||
        get_revision(lt->handle, revision) != LT_SUCCESS)
        return fail(error, EXIT_MACHINE, "it does not tell its version");
    text_printf(about, "%s %d-%s", lt->dialect->name, version, revision);
    return true;
}

bool lt_open(LtLibrary *lt, const LtDialect *dialect, const char *folder, Text *about,
             Error *error) {
    *lt = (LtLibrary){.dialect = dialect};
    const char *usual = dialect->is_cuda ? "/usr/local/cuda/lib64" : "/opt/rocm/lib";
    if ((folder && !load_from(lt, folder, error)) || !load_from(lt, NULL, error) ||
        !load_from(lt, usual, error))
        return false;
    if (!lt->library) {
        text_printf(about, "%s was not found", dialect->sonames[0]);
        return true;
    }
    if (!bind_all(lt, error))
        return false;
    int status = lt->create(&lt->handle);
    if (status != LT_SUCCESS)
        return fail(error, EXIT_MACHINE, "%sCreate failed with status %d", dialect->prefix, status);
    if (!add_version(lt, about, error))
        return false;
    struct link_map *map = NULL;
    if (dlinfo(lt->library, RTLD_DI_LINKMAP, (void *)&map) == 0)
        text_printf(about, " (%s)", map->l_name);
    return true;
}

void lt_close(LtLibrary *lt) {
    if (lt->handle)
        lt->destroy(lt->handle);
    if (lt->library)
        dlclose(lt->library);
}

void lt_algorithm_name(const LtLibrary *lt, const void *algorithm, Text *name) {
    static const struct {
        const char *label;
        int attribute;
        size_t bytes;
    } parts[] = {{"id", 0, 4},     {"tile", 1, 4},  {"stages", 6, 4},
                 {"splitk", 2, 4}, {"red", 3, 4},   {"swizzle", 4, 4},
                 {"custom", 5, 4}, {"inner", 7, 2}, {"cluster", 8, 2}};
    int32_t value = 0;
    if (!lt->dialect->is_cuda) {
        memcpy(&value, algorithm, sizeof value);
        text_printf(name, "%s.%d", lt->dialect->name, value);
        return;
    }
    text_add(name, lt->dialect->name);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t written = 0;
        value = 0;
        lt->read_algorithm(algorithm, parts[i].attribute, &value, parts[i].bytes, &written);
        text_printf(name, "%s%s_%d", i ? "_" : ".", parts[i].label, value);
    }
}
