// compile_sample ARCH GLOBS COUNT PROBLEM...
//
// Compiles a sample of instances (see sample.h) for a GPU, and prints a line for each with its
// name, the path of its code, the bytes of shared memory that its launch adds, and the problem.
#include "sample.h"

#include <stdio.h>

static char code_path[4096];
static unsigned dynamic_shared_bytes;

static bool note_path(const char *path, const Text *code, void **module, Error *error) {
    (void)code, (void)error;
    COPY_STRING(code_path, path);
    *module = NULL;
    return true;
}

static bool note_shared(void *module, const char *entry, unsigned shared_bytes, void **kernel,
                        Error *error) {
    (void)module, (void)kernel, (void)error;
    if (equal(entry, "kernel"))
        dynamic_shared_bytes = shared_bytes;
    return true;
}

static bool compile_problem(Sample *sample, const char *problem, Error *error) {
    if (!sample_choose(sample, problem, error))
        return false;
    for (size_t i = 0; i < sample->chosen_count; i++) {
        const Subject *subject = sample_subject(sample, i);
        if (!subject->provider->prepare(subject->state, subject->index, error))
            return fail_within(error, "%s on %s", subject->instance->name, problem);
        printf("%s\t%s\t%u\t%s\n", subject->instance->name, code_path, dynamic_shared_bytes,
               problem);
    }
    return true;
}

static bool compile_all(char **arguments, Error *error) {
    static const Backend backend = {.load = note_path, .find_kernel = note_shared};
    static Device device;
    static Toolchain toolchain;
    static Sample sample;
    bool ok = sample_device(arguments[0], &device, error) &&
              toolchain_open(&toolchain, &device, NULL, error) &&
              sample_open(&sample, (ProviderContext){&device, &backend, &toolchain}, arguments[1],
                          arguments[2], error);
    // The provider refuses a hip device's code that spills, but that is for our caller to see.
    device.backend[0] = '\0';
    for (char **problem = arguments + 3; ok && *problem; problem++)
        ok = compile_problem(&sample, *problem, error);
    return ok;
}

int main(int argc, char **argv) {
    Error error = {EXIT_USAGE, false, "usage: compile_sample ARCH GLOBS COUNT PROBLEM..."};
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 4 && compile_all(argv + 1, &error))
        return EXIT_DONE;
    fprintf(stderr, "compile_sample: %s\n", error.text);
    return (int)error.status;
}
