// Modules hold the code that links a vendor's libraries, so that the program itself links none.
#ifndef GFXTUNE_BASE_MODULE_H
#define GFXTUNE_BASE_MODULE_H

#include "base/error.h"

// Raised whenever Backend or Compiler changes.
enum { MODULE_INTERFACE_VERSION = 1 };

typedef struct {
    int version;
    const void *interface;
} Module;

#define EXPORT_MODULE(interface)                                                                   \
    __attribute__((visibility("default")))                                                         \
    const Module gfxtune_module = {MODULE_INTERFACE_VERSION, &(interface)}

// The interface of lib/gfxtune/NAME.so, which stays loaded; NULL on failure.
const void *module_load(const char *name, Error *error);

#endif
