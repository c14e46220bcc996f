#include "compiler/failure.h"

#include "base/text.h"

#include <signal.h>
#include <string.h>

enum { SIGNALLED = 128 };

// As gcc, binutils, LLVM, ptxas and the loader word it. The kernel's OOM killer sends SIGKILL.
static const char *const lack_of_memory[] = {"out of memory",
                                             "memory exhausted",
                                             "cannot allocate memory",
                                             "bad_alloc",
                                             "memory allocation failure",
                                             "failed to map segment",
                                             "Killed signal terminated",
                                             "unable to execute command: Killed",
                                             NULL};
static const char *const lack_of_disk[] = {"No space left on device", "Disk quota exceeded",
                                           "File too large", "File size limit exceeded", NULL};
// Messages that repeat the user's own words.
static const char *const quotations[] = {"#error",        "#warning",      "#pragma",
                                         "static assert", "static_assert", NULL};

static bool has_any(const char *line, const char *const *phrases) {
    for (; *phrases; phrases++)
        if (strcasestr(line, *phrases))
            return true;
    return false;
}

// Compilers indent the lines of source that they show.
static bool compiler_says(const char *log, const char *const *phrases) {
    Strings lines = {0};
    strings_add_split(&lines, log, '\n');
    bool found = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        bool is_quotation =
            line[0] == ' ' ? !starts_with(line, "  what():") : has_any(line, quotations);
        found |= !is_quotation && has_any(line, phrases);
    }
    strings_free(&lines);
    return found;
}

bool fail_to_compile(const char *log, int status, Error *error) {
    bool out_of_memory = status == SIGNALLED + SIGKILL || compiler_says(log, lack_of_memory);
    bool is_machines = out_of_memory || status == SIGNALLED + SIGTERM ||
                       status == SIGNALLED + SIGXFSZ || compiler_says(log, lack_of_disk);
    error_set(error, is_machines ? EXIT_MACHINE : EXIT_FOUND, "%s",
              log[0] ? log : "the compiler failed without a message");
    error->out_of_memory = out_of_memory;
    return false;
}
