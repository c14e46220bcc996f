// Streams a log, and hands each record in it to the reader of its kind.
#include "workload/logs/log.h"

#include "base/memory.h"
#include "workload/logs/repeats.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// TunableOp comes first, because its lines may quote a profile line.
static const LineFormat *const line_formats[] = {
    &tunableop_line,     &bench_command_line, &bench_profile_line, &miopen_line,
    &migraphx_line,      &ck_profiler_line,   &tensile_line,       &lt_trace_line,
    &rocblas_trace_line, &aiter_gemm_line,    &aiter_moe_line,     &triton_config_line};
enum { FORMAT_COUNT = COUNT_OF(line_formats), MOST_WRAPPED_LINES = 32 };

typedef struct {
    Source *source;
    Repeats repeats;
    Text lower_case, joined;
    uint64_t places[256]; // for each letter, where it stands in each marker
} Log;

const char *skip_word(const char *text) {
    text += strcspn(text, " \t");
    return text + strspn(text, " \t");
}

static bool is_comment(const char *line) {
    line += strspn(line, " \t");
    return line[0] == '#' && !isdigit((unsigned char)line[1]);
}

// The start of the first record of this format that starts at `from` or later, or NULL.
static const char *find_from(const LineFormat *format, const char *line, const char *from) {
    for (const char *at = from; (at = strstr(at, format->marker)); at++) {
        const char *start = format->locate(line, at);
        if (start && start >= from)
            return start;
    }
    return NULL;
}

static Log log_begin(Source *source) {
    Log log = {source};
    for (size_t format = 0; format < COUNT_OF(line_formats); format++) {
        for (size_t place = 0; place < SHORTEST_MARKER; place++) {
            unsigned char letter = (unsigned char)line_formats[format]->marker[place];
            log.places[letter] |= UINT64_C(1) << (FORMAT_COUNT * place + format);
            log.places[toupper(letter)] = log.places[letter];
        }
    }
    return log;
}

static void log_free(Log *log) {
    repeats_free(&log->repeats);
    text_free(&log->lower_case);
    text_free(&log->joined);
}

// A bit for each format whose marker may be in the line. One pass of Shift-And looks for all: group
// i of the bits of `matched` has the formats whose first i + 1 letters have just been seen.
static unsigned sift(const Log *log, const char *line) {
    _Static_assert(FORMAT_COUNT * SHORTEST_MARKER <= 64, "a bit for each letter of each marker");
    uint64_t matched = 0, ever = 0;
    for (; *line; line++) {
        matched = (matched << FORMAT_COUNT | ((1 << FORMAT_COUNT) - 1)) &
                  log->places[(unsigned char)*line];
        ever |= matched;
    }
    return (unsigned)(ever >> (FORMAT_COUNT * (SHORTEST_MARKER - 1)));
}

// Drops colours, and makes plain the no-break spaces of a command that was copied from a web page.
static void clean(char *line) {
    char *to = line + strcspn(line, "\033\xc2");
    for (const char *at = to; *at; at += *at != '\0') {
        if (starts_with(at, "\033[")) {
            at += 2 + strspn(at + 2, "0123456789;");
        } else if (starts_with(at, "\xc2\xa0")) {
            *to++ = ' ';
            at++;
        } else {
            *to++ = *at;
        }
    }
    *to = '\0';
}

// Cleans the line. `*start` points into `lower_case`.
static const LineFormat *find_record(Log *log, char *line, const char **start) {
    unsigned candidates = sift(log, line);
    if (!candidates || is_comment(line))
        return NULL;
    clean(line);
    text_clear(&log->lower_case);
    text_add(&log->lower_case, line);
    char *lower_case = log->lower_case.data;
    make_lower_case(lower_case);
    for (size_t i = 0; i < COUNT_OF(line_formats); i++)
        if ((candidates >> i & 1) && (*start = find_from(line_formats[i], lower_case, lower_case)))
            return line_formats[i];
    return NULL;
}

static bool recognises(const Source *source) {
    Log log = log_begin(NULL);
    char *head = duplicate(source->input.text.data), *rest = NULL;
    const char *start = NULL;
    char *line = strtok_r(head, "\r\n", &rest);
    while (line && !find_record(&log, line, &start))
        line = strtok_r(NULL, "\r\n", &rest);
    bool found = line != NULL;
    free(head);
    log_free(&log);
    return found;
}

// The count that `sort | uniq -c` puts first, seven columns wide; 0 if there is none.
static int64_t uniq_count(const char *line) {
    size_t spaces = strspn(line, " "), digits = strspn(line + spaces, "0123456789");
    return spaces && spaces + digits == 7 && line[7] == ' ' ? strtoll(line, NULL, 10) : 0;
}

// Past the "> " of a shell's prompt or of a quoted message.
static const char *unquoted(const char *line) {
    while (*line == '>')
        line += 1 + (line[1] == ' ');
    return line;
}

// What joins the next line to `text`, or NULL. A script's mark of a continued line is cut off.
static const char *find_joint(const Log *log, const LineFormat *format, char *text, bool *wrapped) {
    size_t length = strlen(text);
    while (length && strchr(" \t", text[length - 1]))
        length--;
    if (length > 1 &&
        (text[length - 1] == '\\' || (strchr("`^", text[length - 1]) && text[length - 2] == ' '))) {
        text[length - 1] = '\0';
        return " ";
    }
    const char *next = unquoted(input_peek(&log->source->input));
    const char *joint = format->joint && *next ? format->joint(text, next) : NULL;
    if (!joint)
        return NULL;
    char start[256]; // of a line that may be a record of its own
    snprintf(start, sizeof start, "%.*s", (int)strcspn(next, "\r\n"), next);
    for (const LineFormat *const *other = line_formats; other < line_formats + FORMAT_COUNT;
         other++)
        if (strcasestr(start, (*other)->marker))
            return NULL;
    *wrapped = true;
    return joint;
}

// `*text` becomes the whole of a record that goes on over several lines.
static bool join_lines(Log *log, const LineFormat *format, char **text, bool *wrapped,
                       Error *error) {
    Text *joined = &log->joined;
    const char *joint = NULL;
    for (int lines = 0; lines < MOST_WRAPPED_LINES * (*wrapped ? 1 : MOST_PAIRS) &&
                        (joint = find_joint(log, format, *text, wrapped));
         lines++) {
        char *line = NULL;
        joined->length = lines ? strlen(*text) : 0;
        text_printf(joined, "%s%s", lines ? "" : *text, joint);
        if (!input_read_line(&log->source->input, &line, error))
            return false;
        if (line)
            clean(line);
        text_add(joined, line && joined->length < LONGEST_LINE ? unquoted(line) : "");
        *text = joined->data;
    }
    return true;
}

// Makes every address but the null one 0x1, so that repeated calls have one text.
static void hide_addresses(char *text) {
    char *to = text;
    const char *from = text;
    for (const char *x = text; (x = strpbrk(x + 1, "xX"));) {
        if (x[-1] != '0' || !isxdigit((unsigned char)x[1]))
            continue;
        char digit = x[1] == '0' && !isxdigit((unsigned char)x[2]) ? '0' : '1';
        to = (char *)memmove(to, from, (size_t)(x + 1 - from)) + (x + 1 - from);
        for (from = x + 1; isxdigit((unsigned char)*from);)
            from++;
        *to++ = digit;
        x = from - 1;
    }
    memmove(to, from, strlen(from) + 1);
}

static bool read_record(Log *log, const LineFormat *format, char *text, int64_t counted,
                        bool ends_line, Error *error) {
    Source *source = log->source;
    Record record;
    record_begin(&record, source, source->input.line);
    if (ends_line && !join_lines(log, format, &text, &record.strict, error))
        return false;
    if (format->has_addresses)
        hide_addresses(text);
    uint64_t hash = text_hash(text) + record.strict;
    if (counted) {
        record.count = counted;
        record_assume(&record, "the number in front is a count from uniq -c");
    } else if (repeats_replay(&log->repeats, hash)) {
        return true;
    }
    Journal journal = {0};
    source->journal = &journal;
    format->read(&record, text);
    bool ok = record_end(&record, error);
    source->journal = NULL;
    if (!counted && record.verdict < RECORD_MALFORMED)
        repeats_remember(&log->repeats, hash, &journal);
    free(journal.increments);
    return ok;
}

// Scripts join commands on one line, and ranks write over one another. `start` is in `lower_case`.
static bool read_records(Log *log, const LineFormat *format, char *line, const char *start,
                         Error *error) {
    const char *lower_case = log->lower_case.data;
    int64_t counted = uniq_count(line);
    bool ok = true;
    for (const char *next; ok && (next = find_from(format, lower_case, start + 1)); start = next) {
        char *text = formatted("%.*s ", (int)(next - start), line + (start - lower_case));
        ok = read_record(log, format, text, counted, false, error);
        free(text);
    }
    return ok && read_record(log, format, line + (start - lower_case), counted, true, error);
}

static bool read_line(Log *log, char *line, Error *error) {
    Source *source = log->source;
    const char *start = NULL;
    const LineFormat *format = find_record(log, line, &start);
    if (format)
        return read_records(log, format, line, start, error);
    if (source->input.overlong)
        summary_add_malformed(&source->summary, source->input.name, source->input.line,
                              "the line is longer than 1 MiB");
    source->summary.other_lines += line[strspn(line, " \t,;")] != '\0';
    return true;
}

static bool read_log(Source *source, Error *error) {
    Log log = log_begin(source);
    char *line = NULL;
    bool ok = true;
    while (ok && (ok = input_read_line(&source->input, &line, error)) && line)
        ok = read_line(&log, line, error);
    log_free(&log);
    return ok;
}

const Format log_format = {"log", false, recognises, read_log};
