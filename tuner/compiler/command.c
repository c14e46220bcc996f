// Compilers that run as programs: cc for the CPU, and clang for AMD archs that hiprtc lacks.
#include "base/files.h"
#include "base/memory.h"
#include "base/process.h"
#include "compiler/amd_options.h"
#include "compiler/compiler.h"
#include "compiler/failure.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Before 15, clang lacks --offload-device-only.
enum { NEWEST_CLANG = 30, OLDEST_CLANG = 15 };

static const char host_flags[] =
    "-x c -std=gnu11 -O3 -march=native -ffp-contract=fast -fopenmp -fPIC";
static const char clang_flags[] = "-x hip -std=c++17 -O3 --offload-device-only "
                                  "--no-gpu-bundle-output -nogpuinc -nogpulib";

// Runs `program flags... rest...`. It is EXIT_FOUND when the program itself reports failure.
static bool run_compiler(const char *program, const char *flags, const char *const *rest,
                         Text *output, Error *error) {
    Strings words = {0};
    strings_add(&words, program);
    strings_add_split(&words, flags, ' ');
    for (; *rest; rest++)
        strings_add(&words, *rest);
    *APPEND(words.items, words.count) = NULL;
    int status = 0;
    bool ran = run_program((const char *const *)words.items, output, &status, error);
    strings_free(&words);
    if (!ran || status == 0)
        return ran;
    return fail_to_compile(text_string(output), status, error);
}

char *make_temporary_folder(Error *error) {
    const char *parent = getenv("TMPDIR");
    char *folder = formatted("%s/gfxtune-XXXXXX", parent && parent[0] == '/' ? parent : "/tmp");
    if (mkdtemp(folder))
        return folder;
    error_set(error, EXIT_MACHINE, "cannot create %s: %s", folder, strerror(errno));
    free(folder);
    return NULL;
}

bool compile_with_program(const char *program, const char *flags, const char *last_flag,
                          const char *source, Text *code, Error *error) {
    char *folder = make_temporary_folder(error);
    if (!folder)
        return false;
    char *input = formatted("%s/source", folder), *output = formatted("%s/code", folder);
    Text log = {0};
    bool ok = write_file(input, source, strlen(source), false, error) &&
              run_compiler(program, flags, (const char *[]){input, "-o", output, last_flag, NULL},
                           &log, error) &&
              read_file(output, code, error);
    unlink(input);
    unlink(output);
    rmdir(folder);
    text_free(&log);
    free(output);
    free(input);
    free(folder);
    return ok;
}

bool read_version(const char *program, Text *name, Error *error) {
    Text output = {0};
    bool ok = run_compiler(program, "--version", (const char *[]){NULL}, &output, error);
    if (ok)
        text_add_bytes(name, text_string(&output), strcspn(text_string(&output), "\n"));
    text_free(&output);
    return ok;
}

const char *host_program(void) {
    const char *chosen = getenv("GFXTUNE_CC");
    return chosen && chosen[0] ? chosen : "cc";
}

// The predefined macros say what -march=native means here, which matters in a shared cache.
static bool identify_host(const char *arch, CompilerIdentity *identity, Error *error) {
    (void)arch;
    text_add(&identity->detail, host_flags);
    return read_version(host_program(), &identity->name, error) &&
           run_compiler(host_program(), host_flags,
                        (const char *[]){"-E", "-dM", "/dev/null", NULL}, &identity->detail, error);
}

static bool compile_for_host(const char *arch, const char *source, Text *code, Error *error) {
    (void)arch;
    char *flags = formatted("%s -shared -Wl,-z,defs", host_flags);
    bool ok = compile_with_program(host_program(), flags, "-lm", source, code, error);
    free(flags);
    return ok;
}

const Compiler host_compiler = {identify_host, compile_for_host};

static char clang_program[4096];

static const char *try_clang(const char *program, Text *name, Error *error) {
    if (!read_version(program, name, error))
        return NULL;
    COPY_STRING(clang_program, program);
    return clang_program;
}

const char *find_clang(Text *name, Error *error) {
    const char *chosen = getenv("GFXTUNE_CLANG");
    if (chosen && chosen[0])
        return try_clang(chosen, name, error);
    for (int version = NEWEST_CLANG; version >= OLDEST_CLANG; version--) {
        char *program = formatted("clang-%d", version);
        const char *found = try_clang(program, name, error);
        free(program);
        if (found)
            return found;
    }
    return try_clang("clang", name, error);
}

static bool compile_with_clang(const char *arch, const char *source, Text *code, Error *error) {
    char *target = formatted("--offload-arch=%s", arch);
    char *flags = formatted("%s %s", clang_flags, code_object_option(arch));
    bool ok = compile_with_program(clang_program, flags, target, source, code, error);
    free(flags);
    free(target);
    return ok;
}

// `name` is like "Debian clang version 14.0.6". A wrapper script may say anything.
static bool is_new_enough(const char *name, Error *error) {
    static const char label[] = "clang version ";
    const char *version = strstr(name, label);
    return !version || strtol(version + strlen(label), NULL, 10) >= OLDEST_CLANG ||
           fail(error, EXIT_MACHINE, "%s is too old: AMD kernels need clang %d or later", name,
                OLDEST_CLANG);
}

static bool identify_clang(const char *arch, CompilerIdentity *identity, Error *error) {
    text_printf(&identity->detail, "%s %s", clang_flags, code_object_option(arch));
    Text code = {0};
    bool ok = find_clang(&identity->name, error) &&
              is_new_enough(text_string(&identity->name), error) &&
              compile_with_clang(arch, "", &code, error);
    text_free(&code);
    return ok;
}

const Compiler clang_compiler = {identify_clang, compile_with_clang};
