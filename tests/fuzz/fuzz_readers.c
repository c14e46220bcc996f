// libFuzzer targets for the readers of workload files. FUZZ_READER names the one to run: a format,
// which then gets every input whatever it looks like, or "any" for the choice among them too.
// With FUZZ_FILE the input is a file of that name, which the reader needs for the file FUZZ_MAIN.
#include "base/files.h"
#include "workload/workload_source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char fuzzed_name[] = "fuzzed";
static char fuzzed_path[32];

static const char *name_from(const char *variable) {
    const char *name = getenv(variable);
    return name ? name : fuzzed_name;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for a wrapped function
bool __real_input_open(Input *input, const char *path, Error *error);
bool __wrap_input_open(Input *input, const char *path, Error *error);

// A mutated file may name any path, and must reach none but itself, FUZZ_MAIN and our
// architectures.
bool __wrap_input_open(Input *input, const char *path, Error *error) {
    ScopedString ours = installed_path("share/gfxtune/architectures/");
    bool is_allowed = equal(path, name_from("FUZZ_MAIN")) ||
                      (starts_with(path, ours) && !strstr(path + strlen(ours), ".."));
    if (equal(path, name_from("FUZZ_FILE")))
        return __real_input_open(input, fuzzed_path, error);
    return __real_input_open(input, is_allowed ? path : "", error);
}
// NOLINTEND(bugprone-reserved-identifier)

static const Format *chosen_format(void) {
    const char *name = getenv("FUZZ_READER");
    for (const Format *const *format = formats; name && *format; format++)
        if (equal((*format)->name, name))
            return *format;
    if (!name || !equal(name, "any"))
        abort();
    return NULL;
}

static void store_input(const uint8_t *bytes, size_t count) {
    static int file = -1;
    if (file < 0)
        file = memfd_create(fuzzed_name, 0);
    snprintf(fuzzed_path, sizeof fuzzed_path, "/proc/self/fd/%d", file);
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes, count, 0) != (ssize_t)count)
        abort();
}

// Whatever was read must be a problem whose text reads back as itself.
static void check_problems(const Workloads *workloads, bool read_to_end) {
    for (size_t i = 0; i < workloads->problem_count; i++) {
        Problem problem;
        Error error;
        if (!problem_parse(&problem, workloads->problems[i]->text, &error) ||
            workloads->problems[i]->count < read_to_end)
            abort();
        char *text = problem_text(&problem);
        if (!equal(text, workloads->problems[i]->text))
            abort();
        free(text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    static const char *const supplied[][2] = {{"tokens", "5"},
                                              {"training", "true"},
                                              {"attention", "true"},
                                              {"transB", "T"},
                                              {AXIS_SETTING "length", "6"}};
    store_input(bytes, count);
    Settings settings = {0};
    Error error;
    for (size_t i = 0; i < sizeof supplied / sizeof supplied[0]; i++)
        settings_add_argument(&settings, supplied[i][0], supplied[i][1], false, &error);
    // Both with and without what a table may lack.
    if (count % 2) {
        settings_add_argument(&settings, "dtype", "f16", false, &error);
        settings_add_argument(&settings, "transA", "N", false, &error);
    }
    if (getenv("FUZZ_FILE"))
        strings_add(&settings_add(&settings, ARCHITECTURES_SETTING)->values, "own");
    Workloads workloads = {0};
    Source source = {&workloads,
                     &settings,
                     &(Usage){0},
                     .workload = "",
                     .prefix = "",
                     .repeats = 1,
                     .path = name_from("FUZZ_MAIN")};
    source.format = chosen_format();
    check_problems(&workloads, source_read(&source, &error));
    workloads_free(&workloads);
    settings_free(&settings);
    return 0;
}
