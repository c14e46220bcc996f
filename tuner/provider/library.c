#include "provider/library.h"

#include "backend/runtime.h"
#include "base/files.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

// Without a folder, the loader searches. A file that is there but does not load is an error.
static bool load_from(LoadedLibrary *library, const char *const *names, const char *folder,
                      Error *error) {
    bool ok = true;
    for (; ok && *names && !library->handle; names++) {
        char *path = folder ? formatted("%s/%s", folder, *names) : duplicate(*names);
        library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        const char *cause = library->handle ? NULL : dlerror();
        if (cause && folder && file_exists(path))
            ok = fail(error, EXIT_MACHINE, "%s does not load: %s", path, cause);
        free(path);
    }
    return ok;
}

bool library_load(LoadedLibrary *library, const char *const *names, const char *folder,
                  const char *backend, Error *error) {
    *library = (LoadedLibrary){0};
    bool ok = !folder || load_from(library, names, folder, error);
    library->was_chosen = !ok || library->handle;
    char *usual = runtime_folder(backend);
    ok = ok && load_from(library, names, NULL, error) &&
         (!usual || load_from(library, names, usual, error)) &&
         (library->handle || fail(error, EXIT_MACHINE, "%s was not found", names[0]));
    free(usual);
    struct link_map *map = NULL;
    if (ok && dlinfo(library->handle, RTLD_DI_LINKMAP, (void *)&map) == 0)
        library->path = map->l_name;
    return ok && (runtime_is_shared(backend, library->handle, error) ||
                  fail_within(error, "%s", library->path ? library->path : names[0]));
}
