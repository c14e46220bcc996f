// Opens workload files and hands each to the reader of its format.
#include "base/files.h"
#include "base/progress.h"
#include "workload/workload_source.h"

enum { DEEPEST_IMPORT = 16, MOST_IMPORTS = 10000 };

extern const Format onnx_format, sweep_format, bench_tests_format, log_format, config_format,
    csv_format, doubtful_sweep_format;

// A log may hold anything, so the formats that are told by little come after it.
const Format *const formats[] = {&onnx_format,   &sweep_format, &bench_tests_format,    &log_format,
                                 &config_format, &csv_format,   &doubtful_sweep_format, NULL};

static bool check_import(const Source *source, Error *error) {
    int depth = 0;
    for (const Source *above = source->importer; above; above = above->importer, depth++)
        if (same_file(above->path, source->path))
            return fail(error, EXIT_USAGE, "an import cycle: %s is already being read",
                        above->path);
    if (depth > DEEPEST_IMPORT)
        return fail(error, EXIT_USAGE, "imports are nested more than %d deep", DEEPEST_IMPORT);
    return !depth || ++source->usage->imports <= MOST_IMPORTS ||
           fail(error, EXIT_USAGE, "more than %d imports", MOST_IMPORTS);
}

// Why a file in which no record is found may have none.
static const char *explain_no_records(const Input *input) {
    const char *head = input->text.data;
    if (!head[strspn(head, " \t\r\n")] && strlen(head) == input->text.length)
        return "it is empty";
    if (starts_with(head, "\x1f\x8b") || starts_with(head, "\x28\xb5\x2f\xfd"))
        return "it is compressed; unpack it into standard input, as in 'zcat FILE | gfxtune "
               "problems -'";
    if (starts_with(head, "PK\x03\x04"))
        return "it is a zip archive or a workbook; save a table as CSV";
    if (starts_with(head, "version https://git-lfs"))
        return "it is a Git LFS pointer; fetch the file with 'git lfs pull'";
    if (strlen(head) < input->text.length)
        return "it is binary, or UTF-16 without a byte-order mark";
    return "it is not a sweep, a config.json, an ONNX model, a table with the columns m, n and k, "
           "or a log with a record that we know";
}

static bool read_content(Source *source, Error *error) {
    const Format *format = source->format;
    for (size_t i = 0; !format && formats[i]; i++)
        format = formats[i]->recognises(source) ? formats[i] : NULL;
    format = format ? format : &log_format; // its first record may lie far in
    const char *name = source->input.name, *why_none = explain_no_records(&source->input);
    const Summary *summary = &source->summary;
    if (source->must_be_model && !format->is_model)
        return fail(error, EXIT_USAGE,
                    "%s is neither a config.json nor an ONNX model; other files take 'import'",
                    name);
    size_t first_record = source->workloads->record_count;
    if (!format->read(source, error))
        return false;
    summary_print(summary, name);
    // A search for a kernel shows that its problem occurs, but is no call.
    for (size_t i = first_record; i < source->workloads->record_count; i++) {
        WorkloadRecord *record = source->workloads->records[i];
        record->problem->count += record->count ? 0 : source->repeats;
        record->count += record->count ? 0 : source->repeats;
    }
    if (summary->tunable || format->read == sweep_format.read)
        return true;
    bool has_records = summary->not_tunable || summary->malformed;
    if (has_records) {
        why_none = summary->not_tunable ? "none of its records can be tuned"
                                        : "every record is malformed, as told above";
    } else if (format != &log_format) {
        why_none = "it has no records";
        note("%s: no records", name);
    }
    error_set(error, EXIT_USAGE, "%s: no problem in this file: %s", name, why_none);
    source->usage->no_problem = *error;
    return has_records || format != &log_format; // a file that was understood stops no others
}

bool source_read(Source *source, Error *error) {
    if (!check_import(source, error))
        return false;
    bool ok = input_open(&source->input, source->path, error) && read_content(source, error);
    input_close(&source->input);
    return ok;
}

bool workloads_read(Workloads *workloads, const Strings *paths, Settings *settings, Error *error) {
    Usage usage = {0};
    // A file named twice, as overlapping globs do, would double its counts.
    ScopedStrings seen = {0};
    for (size_t i = 0; i < paths->count; i++) {
        ScopedString resolved = realpath(paths->items[i], NULL);
        const char *identity = resolved ? resolved : paths->items[i];
        ScopedString file = workload_file(paths->items[i]);
        ScopedString name = workload_name(file);
        Source source = {workloads, settings, &usage, NULL, name, "", 1, .path = file};
        if (!strings_contain(&seen, identity) && !source_read(&source, error))
            return false;
        strings_add(&seen, identity);
    }
    if (!workloads->problem_count && usage.no_problem.status)
        return fail(error, EXIT_USAGE, "%s", usage.no_problem.text);
    for (size_t i = 0; i < settings->count; i++)
        if (!settings->items[i].used)
            note("%s was given but not used: no file leaves it open", settings->items[i].name);
    return true;
}
