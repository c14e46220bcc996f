#include "workload/workload_source.h"

#include "base/files.h"

char *workload_file(const char *path) {
    ScopedString config = formatted("%s/config.json", path);
    return duplicate(file_exists(config) ? config : path);
}

char *workload_name(const char *path) {
    ScopedString beside = equal(file_name(path), "config.json") ? path_beside(path, ".") : NULL;
    ScopedString folder = beside ? realpath(beside, NULL) : NULL;
    char *name =
        duplicate(equal(path, "-") ? "stdin" : file_name(folder && folder[1] ? folder : path));
    if (!folder)
        pattern_replace("(?<=.)\\.[^.]*$", name, "");
    return name;
}

// The name of its sweep entry, else of its file. A second model of that name gets "#2".
static char *model_name(const Source *source) {
    ScopedString name = *source->prefix || !source->path
                            ? duplicate(*source->prefix ? source->prefix : source->workload)
                            : workload_name(source->path);
    ScopedString namesakes = formatted("%s\n%s\n", source->workload, name);
    ScopedString file = source->path ? realpath(source->path, NULL) : NULL;
    const Node *place = source->path ? &(Node){.file = file ? file : source->path} : source->named;
    ScopedString self =
        formatted("%s%s:%zu:%zu", namesakes, place->file, place->line, place->column);
    Strings *models = &source->workloads->models;
    if (!strings_contain(models, self))
        strings_add(models, self);
    size_t number = 1;
    for (size_t i = 0; !equal(models->items[i], self); i++)
        number += starts_with(models->items[i], namesakes);
    return number > 1 ? formatted("%s#%zu", name, number) : duplicate(name);
}

void source_begin_step(Source *source, const ModelOptions *options, int64_t tokens) {
    ScopedString model = model_name(source);
    ScopedString variant = options_describe(options, "tokens batch tp");
    WorkloadStep step = {source->workload, model, variant, tokens, option_size(options, "tp", 1)};
    source->step = workloads_add_step(source->workloads, step);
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
    WorkloadRecord *record = workloads_add(
        source->workloads, (WorkloadRecord){source->workload, whole_name, origin}, problem);
    free(whole_name);
    if (source->step)
        *APPEND(source->step->layers, source->step->layer_count) =
            (StepLayer){workloads_keep(source->workloads, name), record->problem, count};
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
