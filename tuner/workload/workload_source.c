#include "workload/workload_source.h"

#include "base/files.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

char *workload_file(const char *path) {
    char *config = formatted("%s/config.json", path);
    if (file_exists(config))
        return config;
    free(config);
    return duplicate(path);
}

char *workload_name(const char *path) {
    char *resolved = equal(file_name(path), "config.json") ? path_beside(path, ".") : NULL;
    char *folder = resolved ? realpath(resolved, NULL) : NULL;
    char *name =
        duplicate(equal(path, "-") ? "stdin" : file_name(folder && folder[1] ? folder : path));
    char *extension = folder ? NULL : strrchr(name, '.');
    if (extension && extension != name)
        *extension = '\0';
    free(folder);
    free(resolved);
    return name;
}

// The name of its sweep entry, else of its file. A second model of that name gets "#2".
static char *model_name(const Source *source) {
    char *name = *source->prefix || !source->path
                     ? duplicate(*source->prefix ? source->prefix : source->workload)
                     : workload_name(source->path);
    char *namesakes = formatted("%s\n%s\n", source->workload, name);
    char *file = source->path ? realpath(source->path, NULL) : NULL;
    const Node *place = source->path ? &(Node){.file = file ? file : source->path} : source->named;
    char *self = formatted("%s%s:%zu:%zu", namesakes, place->file, place->line, place->column);
    Strings *models = &source->workloads->models;
    if (!strings_contain(models, self))
        strings_add(models, self);
    size_t number = 1;
    for (size_t i = 0; !equal(models->items[i], self); i++)
        number += starts_with(models->items[i], namesakes);
    char *numbered = number > 1 ? formatted("%s#%zu", name, number) : duplicate(name);
    free(self);
    free(file);
    free(namesakes);
    free(name);
    return numbered;
}

void source_begin_step(Source *source, const char *variant, int64_t tokens, int64_t tp) {
    WorkloadStep step = {(char *)source->workload, model_name(source), (char *)variant, tokens, tp};
    source->step = workloads_add_step(source->workloads, &step);
    free(step.model);
}

void source_count(Source *source, int64_t *counter, int64_t amount) {
    *counter += amount;
    if (source->journal)
        *APPEND(source->journal->increments, source->journal->count) = (Increment){counter, amount};
}

bool source_add(Source *source, const Problem *problem, const char *name, const char *origin,
                int64_t count, Error *error) {
    char *whole_name =
        formatted("%s%s%s", source->prefix, *source->prefix && *name ? "/" : "", name);
    WorkloadRecord *record =
        workloads_add(source->workloads, problem, source->workload, whole_name, origin, 0);
    free(whole_name);
    if (source->step)
        *APPEND(source->step->layers, source->step->layer_count) =
            (StepLayer){duplicate(name), record->problem, count};
    count = capped_product(count, source->repeats);
    source_count(source, &record->count, count);
    source_count(source, &record->problem->count, count);
    if (record->problem->count > MOST_WHOLE)
        return fail(error, EXIT_USAGE, "the counts of %s add up to more than 2^53",
                    record->problem->text);
    return source->workloads->record_count <= MOST_PROBLEMS ||
           fail(error, EXIT_USAGE, "more than %d problems", MOST_PROBLEMS);
}

bool source_reserve(Source *source, int64_t problems, Error *error) {
    source->usage->expanded_problems += problems;
    return source->usage->expanded_problems <= MOST_PROBLEMS ||
           fail(error, EXIT_USAGE, "this expands to more than %d problems", MOST_PROBLEMS);
}

void source_remark(Source *source, RemarkKind kind, const char *format, ...) {
    char text[sizeof source->summary.remarks[0].text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    summary_remark(&source->summary, kind, text, 0);
}
