#include "workload/source.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdlib.h>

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
