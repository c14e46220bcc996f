#include "workload/record.h"

#include "base/progress.h"

#include <stdarg.h>

void record_begin(Record *record, Source *source, int64_t line) {
    memset(record, 0, offsetof(Record, pairs));
    record->source = source;
    record->line = line;
    record->name = "";
    record->count = 1;
}

static void count_remark(const Record *record, RemarkKind kind, const char *text) {
    Remark *remark = summary_remark(&record->source->summary, kind, record->line, "%s", text);
    source_count(record->source, &remark->records, 1);
}

bool record_end(Record *record, Error *error) {
    Source *source = record->source;
    if (record->verdict == RECORD_TUNABLE) {
        source_count(source, &source->summary.tunable, 1);
        for (int i = 0; i < record->remark_count; i++)
            count_remark(record, record->remarks[i].kind, record->remarks[i].text);
        return true;
    }
    ScopedString place =
        formatted(record->line ? "%s:%lld" : "%s", source->input.name, (long long)record->line);
    if (record->verdict == RECORD_FATAL)
        return fail(error, EXIT_USAGE, "%s: %s", place, record->cause.text);
    if (record->verdict == RECORD_NOT_TUNABLE) {
        source_count(source, &source->summary.not_tunable, 1);
        count_remark(record, REMARK_NOT_TUNABLE, record->cause.text);
    } else if (++source->summary.malformed <= MOST_MALFORMED_SHOWN) {
        if (!record->line && record->name[0])
            error_prefix(&record->cause, "%.200s", record->name);
        note("%s: malformed, skipped: %s", place, record->cause.text);
    }
    return true;
}

void record_fail(Record *record, Verdict verdict, const char *format, ...) {
    if (record->verdict != RECORD_TUNABLE)
        return;
    record->verdict = verdict;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(record->cause.text, sizeof record->cause.text, format, arguments);
    va_end(arguments);
}

void record_remark(Record *record, RemarkKind kind, const char *format, ...) {
    Remark remark = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark.text, sizeof remark.text, format, arguments);
    va_end(arguments);
    for (int i = 0; i < record->remark_count; i++)
        if (equal(record->remarks[i].text, remark.text))
            return;
    if (record->remark_count < MOST_RECORD_REMARKS)
        record->remarks[record->remark_count++] = remark;
}

void record_add_pair(Record *record, const char *name, const char *value) {
    if (record->pair_count == MOST_PAIRS)
        record_refuse(record, "more than %d values", MOST_PAIRS);
    else
        record->pairs[record->pair_count++] =
            (Pair){name, value, false, loose_hash(name, strlen(name))};
}

void record_replace_pair(Record *record, const char *name, const char *value) {
    for (int i = 0; i < record->pair_count; i++)
        if (strcasecmp(record->pairs[i].name, name) == 0)
            record->pairs[i].value = value;
    record_add_pair(record, name, value);
}

char *record_format(Record *record, const char *format, ...) {
    char *text = record->formatted + record->formatted_length;
    size_t room = sizeof record->formatted - record->formatted_length;
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(text, room, format, arguments);
    va_end(arguments);
    if (length + 1 >= room)
        record_refuse(record, "the record is too long");
    else
        record->formatted_length += length + 1;
    return text;
}

void record_add_words(Record *record, const char *names, char **text, const char *separators) {
    for (char *rest = record_format(record, "%s", names), *name; (name = strsep(&rest, " "));) {
        const char *word = "";
        while (word && !*word)
            word = strsep(text, separators);
        if (!word)
            record_refuse(record, "%s is missing; was the line cut short?",
                          equal(name, "-") ? "an argument" : name);
        else if (!equal(name, "-"))
            record_add_pair(record, name, word);
    }
}

bool record_add_match(Record *record, const char *names, const char *text, const char *pattern) {
    const size_t *match = pattern_find(pattern, text, strlen(text), 0), *group = match;
    for (char *rest = record_format(record, "%s", names), *name;
         match && (name = strsep(&rest, " "));) {
        group += 2;
        if (group[0] != SIZE_MAX)
            record_add_pair(
                record, name,
                record_format(record, "%.*s", (int)(group[1] - group[0]), text + group[0]));
    }
    return match;
}

void record_assume_defaults(Record *record, const char *values) {
    ScopedText absent = {0};
    for (char *rest = record_format(record, "%s", values), *names; (names = strsep(&rest, ","));)
        if (!record_find(record, names))
            text_printf(&absent, "%s%.*s", absent.length ? ", " : "", (int)strcspn(names, " "),
                        names);
    if (absent.length)
        record_assume(record, "the tool's default for %s", absent.data);
}

static bool is_named(const Record *record, const Pair *pair, const char *names) {
    return record->exact_case ? listed(pair->name, names) : listed_loosely(pair->name, names);
}

static const char arithmetic_fields[] =
    "alpha beta lda ldb ldc ldd stride_a stride_b stride_c stride_d a_type b_type c_type d_type "
    "compute_type bias_vector bias_type activation activation_type epilogue layout gradient "
    "grouped_gemm transA transB transposeA transposeB batch_count precision scaleAlpha_vector";

static bool changes_arithmetic(const Pair *pair) {
    return !listed_loosely(pair->value, "0 false none default") &&
           (listed_loosely(pair->name, arithmetic_fields) ||
            matches("^(scale|swizzle)", pair->name));
}

void record_ignore_rest(Record *record, const char *harmless) {
    ScopedText names = {0};
    for (const Pair *pair = record->pairs; pair < record->pairs + record->pair_count; pair++) {
        if (pair->used || is_named(record, pair, harmless))
            continue;
        bool is_cut = !*pair->value && pair + 1 == record->pairs + record->pair_count &&
                      strstr(arithmetic_fields, pair->name);
        if (record->strict || is_cut)
            record_refuse(record, "'%.40s' is unknown; was the line cut or wrapped?", pair->name);
        else if (changes_arithmetic(pair))
            record_decline(record, "'%.40s', which changes the arithmetic", pair->name);
        text_printf(&names, "%s'%.40s'", names.length ? ", " : "", pair->name);
    }
    if (names.length)
        record_remark(record, REMARK_IGNORED, "%s", names.data);
}

static const Pair *find_pair(Record *record, const char *names) {
    const Pair *found = NULL;
    for (const char *name = names; *name; name += *name == ' ') {
        size_t length = strcspn(name, " ");
        uint64_t hash = loose_hash(name, length);
        for (Pair *pair = record->pairs; pair < record->pairs + record->pair_count; pair++) {
            if (pair->name_hash == hash && is_named(record, pair, names)) {
                if (record->strict && found && found->name_hash == hash &&
                    !equal(found->value, pair->value))
                    record_refuse(record, "%.40s is there twice; were lines mixed?", pair->name);
                pair->used = true;
                found = !found || pair > found ? pair : found;
            }
        }
        name += length;
    }
    return found;
}

static const Pair *find_value(Record *record, const char *names) {
    const Pair *pair = find_pair(record, names);
    if (pair && !pair->value[0])
        record_refuse(record, "%.200s has no value", pair->name);
    return pair && pair->value[0] ? pair : NULL;
}

const char *record_find(Record *record, const char *names) {
    const Pair *pair = find_pair(record, names);
    return pair ? pair->value : NULL;
}

const char *record_text(Record *record, const char *names, const char *fallback) {
    const Pair *pair = find_value(record, names);
    return pair ? pair->value : fallback;
}

int64_t record_integer(Record *record, const char *names, int64_t least, int64_t fallback) {
    const Pair *pair = find_value(record, names);
    int64_t value = 0;
    Error error;
    if (pair && parse_whole(pair->value, least, &value, &error))
        return value;
    if (pair)
        record_refuse(record, "%.200s: %s", pair->name, error.text);
    else if (fallback == REQUIRED)
        record_refuse(record, "%.*s is missing", (int)strcspn(names, " "), names);
    return fallback == REQUIRED ? 1 : fallback;
}

double record_real(Record *record, const char *names, double fallback) {
    const Pair *pair = find_value(record, names);
    Error error;
    if (pair && !parse_real(pair->value, &fallback, &error))
        record_refuse(record, "%.200s: %s", pair->name, error.text);
    return fallback;
}

bool record_switch(Record *record, const char *names) {
    const Pair *pair = find_pair(record, names);
    bool value = pair != NULL;
    Error error;
    if (pair && pair->value[0] && !parse_truth(pair->value, &value, &error))
        record_refuse(record, "%.200s: %s", pair->name, error.text);
    return value;
}

const char *record_type(Record *record, const char *spelling) {
    if (!spelling)
        return NULL;
    const char *name = type_name(spelling);
    if (!name)
        record_refuse(record, "unknown type '%.200s'", spelling);
    else if (listed(name, "complex tf32 unsigned 6-bit"))
        record_decline(record, "%s types", name);
    else if (strcasestr(spelling, "fnuz"))
        record_assume(record, "f8 stands for e4m3fnuz too");
    else if (strcasestr(spelling, "bf16x9"))
        record_assume(record, "f32 stands for its emulation by nine bf16 products too");
    return name ? name : "f32";
}
