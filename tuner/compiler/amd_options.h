// Options that hiprtc and clang share.
#ifndef GFXTUNE_COMPILER_AMD_OPTIONS_H
#define GFXTUNE_COMPILER_AMD_OPTIONS_H

#include "backend/arch.h"

// New compilers emit version 6, which older runtimes refuse. We ask for the newest version that
// every runtime of the arch loads: 4 if ROCm 5 knows the arch, and otherwise 5.
static inline const char *code_object_option(const char *arch) {
    const Arch *known = arch_find(arch);
    return known->guessed || known->first_hip >= 600 ? "-mcode-object-version=5"
                                                     : "-mcode-object-version=4";
}

#endif
