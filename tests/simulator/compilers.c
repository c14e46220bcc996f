#include "compilers.h"

#include "compiler/source.h"
#include "instructions.h"

#include <stdlib.h>
#include <string.h>

// Unoptimised, since a kernel runs only twice. Stacks go unchecked: they belong to fibers.
static const char kernel_flags[] =
    "-x c++ -std=c++17 -O0 -w -fno-exceptions -fPIC -shared -fvisibility=hidden "
    "-fsanitize=address,alignment,array-bounds -fsanitize-trap=alignment,array-bounds "
    "-mllvm -asan-stack=0 -fsanitize-address-outline-instrumentation";
static const char check_flags[] = "-x c -std=gnu11 -O1 -w -fPIC -shared";

static Text kernel_prelude;
static const char *check_prelude;

static void define_instructions(bool nvidia) {
    for (int i = 0; instructions[i].name; i++) {
        if (nvidia)
            text_printf(&kernel_prelude, "#define %s %d\n", instructions[i].name, i);
        else
            text_printf(&kernel_prelude,
                        "#define __builtin_amdgcn_%s(...) simulate_multiply(%d, __VA_ARGS__)\n",
                        instructions[i].name, i);
    }
}

static bool write_prelude(const Device *device, Error *error) {
    bool nvidia = equal(device->backend, "cuda");
    define_instructions(nvidia);
    if (nvidia)
        text_printf(&kernel_prelude, "#define __CUDA_ARCH__ %s0\n", device->arch + strlen("sm_"));
    else
        text_printf(
            &kernel_prelude,
            "#define __AMDGCN__\n#define __HIPCC_RTC__\n#define __%s__\n#define __GFX%.*s__\n",
            device->arch, (int)(strlen(device->arch) - strlen("gfx00")),
            device->arch + strlen("gfx"));
    return source_flatten(nvidia ? SIMULATOR_FOLDER "/nvidia.hpp" : SIMULATOR_FOLDER "/amd.hpp",
                          &kernel_prelude, error);
}

static bool identify(const char *arch, CompilerIdentity *identity, Error *error) {
    (void)error;
    bool for_checks = equal(arch, "checks");
    text_add(&identity->name, "simulator on " SIMULATOR_CLANG);
    text_add(&identity->detail, for_checks ? check_flags : kernel_flags);
    text_add(&identity->detail, for_checks ? check_prelude : kernel_prelude.data);
    return true;
}

static bool compile(const char *arch, const char *source, Text *code, Error *error) {
    bool for_checks = equal(arch, "checks");
    char *whole = formatted("%s%s", for_checks ? check_prelude : kernel_prelude.data, source);
    bool ok = compile_with_program(SIMULATOR_CLANG, for_checks ? check_flags : kernel_flags, "-lm",
                                   whole, code, error);
    free(whole);
    return ok;
}

bool open_toolchains(const Device *device, Toolchain *kernels, Toolchain *checks, Error *error) {
    static const Compiler compiler = {identify, compile};
    // Under names that are no arch's, so that the cache keeps these apart from real code.
    Device simulator = {.arch = "simulator"}, checker = {.arch = "checks"};
    instructions_use_fnuz = equal(device->arch, "gfx942");
    check_prelude = instructions_use_fnuz ? "#define __gfx942__\n" : "";
    return write_prelude(device, error) && toolchain_open(kernels, &simulator, &compiler, error) &&
           toolchain_open(checks, &checker, &compiler, error);
}
