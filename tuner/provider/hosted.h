// Our side of gfxtune_provider.h: a module, seen as a Provider.
#ifndef GFXTUNE_PROVIDER_HOSTED_H
#define GFXTUNE_PROVIDER_HOSTED_H

#include "provider/provider.h"

// It borrows the strings.
Provider hosted_provider(const char *name, const char *backend, const char *module);
bool hosted_open(const Provider *provider, const ProviderContext *context, void **state,
                 Text *about, Error *error);

#endif
