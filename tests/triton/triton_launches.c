// triton_launches ARCH PROVIDER MEMORY (PROBLEM INSTANCE)...
//
// Gives Triton instances each pass of verification, as on a device of the arch. The reference runs
// on the CPU, in memory that is mapped from the file MEMORY. Each launch is printed as JSON for
// interpret.py, which answers with a line once it has carried it out. $KERNELS has the families.
#include "backend/arch.h"
#include "backend/devices.h"
#include "base/memory.h"
#include "base/number.h"
#include "harness/checks.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MEMORY_BYTES = 1 << 30 };

static Error error;
static char *memory;
static const void *latest_map;
static json_t *latest_map_json;

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "triton_launches: %s\n", error.text);
        exit(EXIT_MACHINE);
    }
}

static void say(json_t *message) {
    json_dumpf(message, stdout, 0);
    json_decref(message);
    puts("");
    fflush(stdout);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
json_t *__real_python_ask(const json_t *request, Error *failure);
json_t *__wrap_python_ask(const json_t *request, Error *failure);
json_t *__wrap_python_ask(const json_t *request, Error *failure) {
    if (equal(json_string_value(json_object_get(request, "do")), "build"))
        say(json_pack("{s:O}", "request", request));
    return __real_python_ask(request, failure);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static bool allocate_shared(int64_t bytes, void **allocated, Error *failure) {
    static int64_t used;
    *allocated = memory + used;
    used += round_up(bytes, 4096);
    return used <= MEMORY_BYTES || fail(failure, EXIT_MACHINE, "out of memory");
}

static void keep(void *allocated, int64_t bytes) {
    (void)allocated, (void)bytes;
}

static bool load(const char *path, const Text *code, void **module, Error *failure) {
    (void)code, (void)failure;
    *module = duplicate(path);
    return true;
}

static bool find_kernel(void *module, const char *entry, unsigned shared_bytes, void **kernel,
                        Error *failure) {
    (void)failure;
    *kernel = json_pack("{s:s, s:s, s:i}", "code", module, "entry", entry, "allowed", shared_bytes);
    return true;
}

static json_t *triple(const int64_t *values) {
    return json_pack("[I, I, I]", (json_int_t)values[0], (json_int_t)values[1],
                     (json_int_t)values[2]);
}

static bool encode_tensor_map(void *map, void *start, const TensorMapShape *shape, Error *failure) {
    latest_map = map;
    latest_map_json = json_pack(
        "{s:I, s:o, s:o, s:o, s:I}", "start", (json_int_t)(intptr_t)start, "extents",
        triple(shape->extents), "box", triple(shape->box), "stride_bytes",
        triple((int64_t[]){shape->element_bytes, shape->stride_bytes[0], shape->stride_bytes[1]}),
        "swizzle_bytes", (json_int_t)shape->swizzle_bytes);
    if (shape->steps[0] != 1 || shape->steps[1] != 1)
        return fail(failure, EXIT_MACHINE, "a tensor map does not take every element");
    return (uintptr_t)map % 64 == 0 || fail(failure, EXIT_MACHINE, "a tensor map is not aligned");
}

static bool launch_list(void *kernel, const LaunchShape *shape, void **arguments, Error *failure) {
    json_t *words = json_array();
    for (; *arguments; arguments++) {
        json_int_t word = 0;
        memcpy(&word, *arguments, sizeof word);
        json_array_append_new(words,
                              *arguments == latest_map ? latest_map_json : json_integer(word));
    }
    latest_map = NULL;
    say(json_pack("{s:O, s:o, s:[i, i, i], s:i, s:i, s:b}", "kernel", kernel, "arguments", words,
                  "grid", shape->grid[0], shape->grid[1], shape->grid[2], "threads",
                  shape->block[0] * shape->block[1] * shape->block[2], "shared_bytes",
                  shape->shared_bytes, "overlaps", shape->overlaps));
    return getchar() == '\n' || fail(failure, EXIT_MACHINE, "the interpreter has gone");
}

static void check(Checker *checker, Subject subject, const char *text, const char *name) {
    static const gfxtune_init passes[] = {GFXTUNE_INIT_INTEGER, GFXTUNE_INIT_DECIMAL,
                                          GFXTUNE_INIT_EDGE};
    static Problem problem;
    const Instance *instances = NULL;
    size_t count = 0;
    require(problem_parse(&problem, text, &error) &&
            subject.provider->list(subject.state, &problem, &instances, &count, &error));
    while (subject.index < count &&
           !(equal(name, "default") ? instances[subject.index].is_default
                                    : equal(instances[subject.index].name, name)))
        subject.index++;
    require(subject.index < count || fail(&error, EXIT_USAGE, "%s: no %s: %s", text, name,
                                          count ? instances->declined : ""));
    subject.instance = &instances[subject.index];
    Harness harness;
    require(harness_open(&harness, checker, &problem, &error));
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        Conditions conditions = {passes[i], .launches = 1, .verify = true, .awkward = i == 0};
        Outcome outcome;
        require(harness_load(&harness, &conditions, &error) &&
                harness_check(&harness, &subject, &outcome, &error));
        say(json_pack("{s:s, s:s, s:s, s:s}", "problem", text, "instance", subject.instance->name,
                      "verdict", status_name(outcome.status), "detail", outcome.detail));
    }
    harness_close(&harness);
}

int main(int argc, char **argv) {
    static Device host, device;
    static Toolchain host_toolchain, toolchain;
    static Strings folders;
    static Checker checker;
    static Text about;
    require(argc > 5 || fail(&error, EXIT_USAGE, "too few arguments"));
    int file = open(argv[3], O_RDWR);
    memory = ftruncate(file, MEMORY_BYTES) == 0
                 ? mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                 : MAP_FAILED;
    require(memory != MAP_FAILED || fail(&error, EXIT_MACHINE, "cannot map %s", argv[3]));
    say(json_pack("{s:I}", "memory", (json_int_t)(intptr_t)memory));

    require(device_choose("cpu", 0, &host, &error) && arch_device(argv[1], &device, &error));
    Backend cpu = *backend_load("cpu", &error);
    cpu.allocate = allocate_shared;
    cpu.release = keep;
    Backend gpu = cpu;
    gpu.load = load;
    gpu.find_kernel = find_kernel;
    gpu.encode_tensor_map = encode_tensor_map;
    gpu.launch_list = launch_list;
    require(toolchain_open(&host_toolchain, &host, NULL, &error) && cpu.open(0, &error) &&
            checker_open(&checker, &cpu, &host, &host_toolchain, &error) &&
            toolchain_open(&toolchain, &device, &host_compiler, &error));

    if (getenv("KERNELS"))
        strings_add(&folders, getenv("KERNELS"));
    ProviderContext context = {&device, &gpu, &toolchain, &folders, .lists_names_only = true};
    Subject source = {.provider = provider_find(argv[2], &error)};
    require(source.provider &&
            provider_open(source.provider, &context, &source.state, &about, &error) &&
            (source.state || fail(&error, EXIT_MACHINE, "%s", text_string(&about))));
    for (int i = 4; i + 1 < argc; i += 2)
        check(&checker, source, argv[i], argv[i + 1]);
    source.provider->close(source.state);
    return EXIT_DONE;
}
