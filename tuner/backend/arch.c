#include "backend/arch.h"

#include "backend/cpu/host.h"
#include "base/memory.h"
#include "base/progress.h"
#include "base/suggest.h"

#include <fnmatch.h>
#include <string.h>

enum { ANY_HIP = 0 };

// The first match counts.
static const Arch archs[] = {
    // glob, backend, wave, shared, cache, CUs, HIP, matrix cores, CU pairs, guessed
    {"gfx908", "hip", 64, 64, 8, 120, ANY_HIP, true, false},
    {"gfx90a", "hip", 64, 64, 8, 104, ANY_HIP, true, false},
    {"gfx942", "hip", 64, 64, 256, 304, 600, true, false},
    {"gfx950", "hip", 64, 160, 256, 256, 700, true, false},
    {"gfx110[0-3]", "hip", 32, 64, 96, 96, 505, true, true},
    {"gfx115[0-3]", "hip", 32, 64, 32, 40, 604, true, true},
    {"gfx120[01]", "hip", 32, 64, 64, 64, 603, true, true},
    {"gfx103[0-6]", "hip", 32, 64, 128, 80, ANY_HIP, false, true},
    {"gfx90[06]", "hip", 64, 64, 4, 60, ANY_HIP, false, false},
    {"gfx[1-9][0-9][0-9][0-9a-f]", "hip", 32, 64, 256, 64, ANY_HIP, false, true, true},
    {"gfx9[0-9][0-9a-f]", "hip", 64, 64, 256, 64, ANY_HIP, false, false, true},
    {"sm_7[05]", "cuda", 32, 64, 0, 40, 0, false, false},
    {"sm_80", "cuda", 32, 163, 0, 108, 0, true, false},
    {"sm_87", "cuda", 32, 163, 0, 16, 0, true, false},
    {"sm_8[69]", "cuda", 32, 99, 0, 84, 0, true, false},
    {"sm_90", "cuda", 32, 227, 0, 132, 0, true, false},
    {"sm_10[03]", "cuda", 32, 227, 0, 148, 0, true, false},
    {"sm_1[0-9][0-9]", "cuda", 32, 99, 0, 148, 0, true, false},
};

const Arch *arch_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(archs); i++)
        if (fnmatch(archs[i].glob, name, 0) == 0)
            return &archs[i];
    return NULL;
}

bool arch_is_familiar(const char *name) {
    const Arch *arch = arch_find(name);
    return arch && !arch->guessed;
}

void arch_warn_if_unfamiliar(const char *name) {
    static bool warned;
    if (warned || arch_is_familiar(name))
        return;
    note("gfxtune: warning: %s is new to gfxtune, so it gets the portable kernels and none for "
         "matrix cores",
         name);
    warned = true;
}

bool arch_device(const char *name, Device *device, Error *error) {
    *device = (Device){.backend = "cpu"};
    if (!host_describe(0, device, error))
        return false;
    if (equal(name, device->arch))
        return true;
    Device host = *device;
    *device = (Device){0};
    COPY_STRING(device->arch, name);
    device->arch[strcspn(device->arch, ":")] = '\0';
    const Arch *arch = arch_find(device->arch);
    if (!arch) {
        const char *const examples[] = {"gfx908",  "gfx90a", "gfx942", "gfx950",  "gfx1100",
                                        "gfx1201", "sm_80",  "sm_90",  host.arch, NULL};
        return choose_word(name, examples, "arch", error) >= 0;
    }
    arch_warn_if_unfamiliar(device->arch);
    COPY_STRING(device->backend, arch->backend);
    device->cu_count = arch->cu_count;
    device->wave_size = arch->wave_size;
    device->shared_limit = (int64_t)arch->shared_kib << 10;
    return true;
}
