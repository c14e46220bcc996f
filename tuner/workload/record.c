#include "workload/record.h"

#include "base/memory.h"
#include "base/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

void record_begin(Record *record, Source *source, int64_t line) {
    record->source = source;
    record->line = line;
    record->name = "";
    record->origin[0] = '\0';
    record->count = 1;
    record->pair_count = record->remark_count = 0;
    record->exact_case = false;
    record->verdict = RECORD_TUNABLE;
}

static void count_remark(const Record *record, RemarkKind kind, const char *text) {
    Remark *remark = summary_remark(&record->source->summary, kind, text, record->line);
    source_count(record->source, &remark->records, 1);
}

bool record_end(Record *record, Error *error) {
    Source *source = record->source;
    switch (record->verdict) {
    case RECORD_TUNABLE:
        source_count(source, &source->summary.tunable, 1);
        for (int i = 0; i < record->remark_count; i++)
            count_remark(record, record->remarks[i].kind, record->remarks[i].text);
        return true;
    case RECORD_NOT_TUNABLE:
        source_count(source, &source->summary.not_tunable, 1);
        count_remark(record, REMARK_NOT_TUNABLE, record->cause.text);
        return true;
    case RECORD_MALFORMED:
        if (!record->line && record->name[0])
            error_prefix(&record->cause, "%.200s", record->name);
        summary_add_malformed(&source->summary, source->input.name, record->line,
                              record->cause.text);
        return true;
    default:
        if (record->line)
            return fail(error, EXIT_USAGE, "%s:%" PRId64 ": %s", source->input.name, record->line,
                        record->cause.text);
        return fail(error, EXIT_USAGE, "%s: %s", source->input.name, record->cause.text);
    }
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

static bool is_flag(const char *word) {
    return word[0] == '-' && word[1] && word[1] != '.' && !isdigit((unsigned char)word[1]);
}

static bool ends_command(const char *word) {
    return strchr("#|>&", word[0]) || starts_with(word, "2>");
}

void record_add_flags(Record *record, char *text) {
    static const char separators[] = " \t\"'";
    Pair *awaiting = NULL;
    char *rest = NULL;
    text[strcspn(text, ";\\")] = '\0';
    for (char *word = strtok_r(text, separators, &rest); word && !ends_command(word);
         word = strtok_r(NULL, separators, &rest)) {
        if (is_flag(word)) {
            char *equals = strchr(word, '=');
            if (equals)
                *equals = '\0';
            record_add_pair(record, word + 1 + (word[1] == '-'), equals ? equals + 1 : "");
            awaiting = equals ? NULL : &record->pairs[record->pair_count - 1];
        } else if (awaiting) {
            awaiting->value = word;
            awaiting = NULL;
        } else {
            record_refuse(record, "'%.200s' is neither an option nor its value", word);
        }
    }
    if (record->pair_count == 0)
        record_refuse(record, "the command has no options; was the line cut short?");
}

static bool is_named(const Record *record, const Pair *pair, const char *names) {
    return record->exact_case ? listed(pair->name, names) : listed_loosely(pair->name, names);
}

void record_ignore_rest(Record *record, const char *harmless) {
    Text names = {0};
    for (int i = 0; i < record->pair_count; i++)
        if (!record->pairs[i].used && !is_named(record, &record->pairs[i], harmless))
            text_printf(&names, "%s'%.40s'", names.length ? ", " : "", record->pairs[i].name);
    if (names.length)
        record_remark(record, REMARK_IGNORED, "%s", names.data);
    text_free(&names);
}

static const Pair *find_pair(Record *record, const char *names) {
    const Pair *found = NULL;
    for (const char *name = names; *name; name += *name == ' ') {
        size_t length = strcspn(name, " ");
        uint64_t hash = loose_hash(name, length);
        for (Pair *pair = record->pairs; pair < record->pairs + record->pair_count; pair++) {
            if (pair->name_hash == hash && is_named(record, pair, names)) {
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
    double value = 0;
    Error error;
    if (pair && parse_real(pair->value, &value, &error))
        return value;
    if (pair)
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
    const char *name = type_name(spelling);
    if (!name)
        record_refuse(record, "unknown type '%.200s'", spelling);
    else if (!type_is_tunable(name))
        record_decline(record, "%s types", name);
    else if (strcasestr(spelling, "fnuz"))
        record_assume(record, "f8 stands for e4m3fnuz too");
    else if (strcasestr(spelling, "bf16x9"))
        record_assume(record, "f32 stands for its emulation by nine bf16 products too");
    return name ? name : "f32";
}
