// Finds a vendor's library at run time.
#ifndef GFXTUNE_PROVIDER_LIBRARY_H
#define GFXTUNE_PROVIDER_LIBRARY_H

#include "base/text.h"

typedef struct {
    void *handle; // never unloaded
    const char *path;
    bool was_chosen; // it lies in the user's folder, so no other copy will do
} LoadedLibrary;

// The first of `names` in `folder`, unless that is NULL; else where the loader or the backend's
// vendor keeps libraries.
bool library_load(LoadedLibrary *library, const char *const *names, const char *folder,
                  const char *backend, Error *error);

#endif
