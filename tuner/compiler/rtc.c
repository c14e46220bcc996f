// The run-time compiler, written against hiprtc and built twice: as the `hiprtc` and `nvrtc`
// modules. They stand apart from the backends so that they load where there is no driver.
#include "backend/arch.h"
#include "base/memory.h"
#include "base/module.h"
#include "compiler/compiler.h"
#include "compiler/failure.h"

#ifdef GFXTUNE_ON_CUDA
#include "compiler/hiprtc_on_cuda.h"
#else
#include "compiler/hiprtc_on_rocm.h"
#endif

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char standard_option[] = "-std=c++17";

static bool check(hiprtcResult status, Error *error) {
    if (status == HIPRTC_SUCCESS)
        return true;
    error_set(error, EXIT_MACHINE, VENDOR_COMPILER ": %s", hiprtcGetErrorString(status));
    error->out_of_memory = status == HIPRTC_ERROR_OUT_OF_MEMORY;
    return false;
}

static bool fail_with_log(hiprtcProgram program, Error *error) {
    size_t size = 0;
    if (!check(hiprtcGetProgramLogSize(program, &size), error))
        return false;
    char *log = allocate(size + 1, 1);
    if (check(hiprtcGetProgramLog(program, log), error))
        fail_to_compile(log, 1, error);
    free(log);
    return false;
}

static bool take_code(hiprtcProgram program, Text *code, Error *error) {
    size_t size = 0;
    if (!check(hiprtcGetCodeSize(program, &size), error))
        return false;
    char *bytes = allocate(size, 1);
    bool ok = check(hiprtcGetCode(program, bytes), error);
    text_add_bytes(code, bytes, size);
    free(bytes);
    return ok;
}

static bool compile(const char *arch, const char *source, Text *code, Error *error) {
    hiprtcProgram program = NULL;
    if (!check(hiprtcCreateProgram(&program, source, "kernel.hip", 0, NULL, NULL), error))
        return false;
    char *target = vendor_target_option(arch);
    const char *options[] = {target, standard_option, VENDOR_OPTIONS(arch)};
    hiprtcResult status = hiprtcCompileProgram(program, COUNT_OF(options), options);
    bool ok = status == HIPRTC_ERROR_COMPILATION
                  ? fail_with_log(program, error)
                  : check(status, error) && take_code(program, code, error);
    (void)hiprtcDestroyProgram(&program);
    free(target);
    return ok;
}

// In a process of its own: hiprtc 5.2 and 6.3 crash on an arch that they do not know.
static bool accepts_arch(const char *arch) {
    pid_t child = fork();
    if (child == 0) {
        Text code = {0};
        Error ignored;
        close(STDERR_FILENO);
        _exit(!compile(arch, "extern \"C\" __global__ void kernel() {}", &code, &ignored));
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool identify(const char *arch, CompilerIdentity *identity, Error *error) {
    if (!vendor_name_compiler(&identity->name, error))
        return false;
    const char *options[] = {standard_option, VENDOR_OPTIONS(arch)};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        text_printf(&identity->detail, "%s%s", i ? " " : "", options[i]);
    return (arch_is_familiar(arch) ? vendor_knows_arch(arch) : accepts_arch(arch)) ||
           fail(error, EXIT_MACHINE, "%s does not know %s", text_string(&identity->name), arch);
}

static const Compiler compiler = {identify, compile};

EXPORT_MODULE(compiler);
