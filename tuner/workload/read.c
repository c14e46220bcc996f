// Opens workload files and hands each to its reader.
#include "base/files.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "workload/source.h"

#include <stdlib.h>
#include <string.h>

const char *source_setting(const Source *source, const char *field) {
    size_t length = strlen(field);
    for (size_t i = source->settings->count; i-- > 0;) {
        const char *setting = source->settings->items[i];
        if (starts_with(setting, field) && setting[length] == '=')
            return setting + length + 1;
    }
    return NULL;
}

// The setting must suit at least one operation.
static bool check_assignment(const char *name, const char *value, Error *error) {
    if (equal(name, "op"))
        return op_find(value, error) != NULL;
    Suggestion suggestion = {.given = name};
    bool known = false;
    for (size_t i = 0; op_at(i); i++) {
        Problem problem = {.op = op_at(i)};
        int field = op_field(problem.op, name, NULL);
        if (field >= 0 && problem_set(&problem, field, value, error))
            return true;
        known |= field >= 0;
        for (int j = 0; j < problem.op->field_count; j++)
            suggestion_offer(&suggestion, problem.op->fields[j].name);
    }
    if (!known)
        suggestion_refuse(&suggestion, "field", error);
    return false;
}

static bool check_setting(const char *setting, Error *error) {
    const char *equals = strchr(setting, '=');
    if (!equals)
        return fail(error, EXIT_USAGE, "--set takes field=value, not '%.200s'", setting);
    char *name = formatted("%.*s", (int)(equals - setting), setting);
    bool ok = check_assignment(name, equals + 1, error);
    free(name);
    return ok || fail_within(error, "--set");
}

static bool read_one(Workloads *workloads, const char *path, const Strings *settings,
                     Error *error) {
    if (equal(path, "-"))
        path = "/dev/stdin";
    char *name = duplicate(file_name(path));
    char *extension = strrchr(name, '.');
    if (extension && extension != name)
        *extension = '\0';
    Source source = {workloads, path, name, settings};
    Text content = {0};
    bool ok = read_file(path, &content, error) && sweep_read(&source, &content, error);
    text_free(&content);
    free(name);
    return ok;
}

bool workloads_read(Workloads *workloads, const Strings *paths, const Strings *settings,
                    Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < settings->count; i++)
        ok = check_setting(settings->items[i], error);
    // A file named twice, as overlapping globs do, would double its counts.
    Strings seen = {0};
    for (size_t i = 0; ok && i < paths->count; i++) {
        char *resolved = realpath(paths->items[i], NULL);
        const char *identity = resolved ? resolved : paths->items[i];
        if (!strings_contain(&seen, identity))
            ok = read_one(workloads, paths->items[i], settings, error);
        strings_add(&seen, identity);
        free(resolved);
    }
    strings_free(&seen);
    return ok;
}
