// The compiler for a device, behind the cache of compiled code.
#ifndef GFXTUNE_COMPILER_TOOLCHAIN_H
#define GFXTUNE_COMPILER_TOOLCHAIN_H

#include "backend/backend.h"
#include "base/digest.h"
#include "compiler/compiler.h"

typedef struct {
    const Compiler *compiler;
    char arch[32], name[160];
    Digest digest; // of the compiler, its options and the arch
    char *folder;
    Device device;
} Toolchain;

// A source and the macros that go in front of it.
typedef struct Unit {
    const char *source;
    Digest source_digest;
    const char *macros;
    // Takes the place of the toolchain's compiler, unless it is NULL.
    bool (*compile)(const Toolchain *toolchain, const struct Unit *unit, Text *code, Error *error);
    const void *context;
} Unit;

// Without `compiler`, the best one for the device is chosen.
bool toolchain_open(Toolchain *toolchain, const Device *device, const Compiler *compiler,
                    Error *error);
void toolchain_close(Toolchain *toolchain);

// The caller frees it.
char *toolchain_cache_path(const Toolchain *toolchain, const Unit *unit);
// Reads the unit's code from the cache, compiling it first if it is missing or damaged.
// A mistake in the source is EXIT_FOUND.
bool toolchain_build(const Toolchain *toolchain, const Unit *unit, Text *code, Error *error);
bool toolchain_load(const Toolchain *toolchain, const Unit *unit, const Backend *backend,
                    void **module, Error *error);

#endif
