#include "base/module.h"

#include "base/files.h"

#include <dlfcn.h>
#include <stdlib.h>

static const void *interface_of(const char *path, const char *name, Error *error) {
    if (!file_exists(path)) {
        error_set(error, EXIT_MACHINE,
                  "this build has no %s module: its libraries were missing when cmake ran", name);
        return NULL;
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const Module *module = library ? dlsym(library, "gfxtune_module") : NULL;
    if (!module) {
        error_set(error, EXIT_MACHINE, "%s", dlerror());
        return NULL;
    }
    if (module->version != MODULE_INTERFACE_VERSION) {
        error_set(error, EXIT_MACHINE, "%s belongs to another version of gfxtune", path);
        return NULL;
    }
    return module->interface;
}

const void *module_load(const char *name, Error *error) {
    char *folder = installed_path("lib/gfxtune");
    char *path = formatted("%s/%s.so", folder, name);
    const void *interface = interface_of(path, name, error);
    free(path);
    free(folder);
    return interface;
}
