#include "provider/provider.h"

#include "base/memory.h"
#include "base/suggest.h"

extern const Provider built_in_provider, user_provider, hipblaslt_provider, cublaslt_provider;

static const Provider *const providers[] = {&built_in_provider, &user_provider, &hipblaslt_provider,
                                            &cublaslt_provider};

const Provider *provider_at(size_t index) {
    return index < COUNT_OF(providers) ? providers[index] : NULL;
}

const Provider *provider_find(const char *name, Error *error) {
    const char *names[COUNT_OF(providers) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(providers); i++)
        names[i] = providers[i]->name;
    int index = choose_word(name, names, "provider", error);
    return index < 0 ? NULL : providers[index];
}
