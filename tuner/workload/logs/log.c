// Streams a log, and hands each record in it to the reader of its kind.
#include "workload/logs/log.h"

#include <ctype.h>

// TunableOp comes first, because its lines may quote a profile line.
static const LineFormat *const line_formats[] = {
    &tunableop_line,     &bench_command_line, &bench_profile_line, &miopen_line,
    &migraphx_line,      &ck_profiler_line,   &tensile_line,       &lt_trace_line,
    &rocblas_trace_line, &aiter_gemm_line,    &aiter_moe_line,     &triton_config_line};
enum { FORMAT_COUNT = COUNT_OF(line_formats), MOST_WRAPPED_LINES = 32 };

typedef struct {
    Source *source;
    Repeats repeats;
    Text joined;
    uint64_t places[256]; // for each letter, where it stands in each marker
} Log;

char *skip_word(const char *text) {
    text += strcspn(text, " \t");
    return (char *)text + strspn(text, " \t");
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
    if (!strpbrk(line, "\033\xc2"))
        return;
    pattern_replace("\033\\[[0-9;]*.?", line, "");
    pattern_replace("\xc2\xa0", line, " ");
}

// Cleans the line. `*match` is that of the format's pattern.
static const LineFormat *find_record(const Log *log, char *line, const size_t **match) {
    unsigned candidates = sift(log, line);
    const char *first = line + strspn(line, " \t");
    if (!candidates || (first[0] == '#' && !isdigit((unsigned char)first[1])))
        return NULL;
    clean(line);
    for (size_t i = 0; i < COUNT_OF(line_formats); i++)
        if ((candidates >> i & 1) &&
            (*match = pattern_find(line_formats[i]->start, line, strlen(line), 0)))
            return line_formats[i];
    return NULL;
}

static bool recognises(const Source *source) {
    Log log = log_begin(NULL);
    ScopedString head = duplicate(source->input.text.data);
    for (char *rest = head; rest;)
        if (find_record(&log, strsep(&rest, "\r\n"), &(const size_t *){0}))
            return true;
    return false;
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
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (strcasestr(start, line_formats[i]->marker))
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

static bool read_record(Log *log, const LineFormat *format, char *text, int64_t counted,
                        bool ends_line, Error *error) {
    Source *source = log->source;
    Record record;
    record_begin(&record, source, source->input.line);
    if (ends_line && !join_lines(log, format, &text, &record.strict, error))
        return false;
    record.interrupted = !ends_line && !strpbrk(text, COMMAND_ENDS "#>");
    if (format->has_addresses) // all but the null one become 0x1, so that repeats have one text
        pattern_replace("0x\\K(?!0(?![0-9a-f]))[0-9a-f]+", text, "1");
    uint64_t hash = text_hash(text) + record.strict + UINT64_C(2) * record.interrupted;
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

static bool read_line(Log *log, char *line, Error *error) {
    Source *source = log->source;
    const size_t *match = NULL;
    const LineFormat *format = find_record(log, line, &match);
    if (source->input.overlong) {
        Record record;
        record_begin(&record, source, source->input.line);
        record_refuse(&record, "the line is longer than 1 MiB");
        record_end(&record, error);
    }
    if (!format) {
        source->summary.other_lines += line[strspn(line, " \t,;")] != '\0';
        return true;
    }
    // Scripts join commands on one line, and ranks write over one another.
    size_t start = match[0], length = strlen(line);
    for (; (match = pattern_find(format->start, line, length, match[1])); start = match[0]) {
        ScopedString text = formatted("%.*s ", (int)(match[0] - start), line + start);
        if (!read_record(log, format, text, uniq_count(line), false, error))
            return false;
    }
    return read_record(log, format, line + start, uniq_count(line), true, error);
}

static bool read_log(Source *source, Error *error) {
    Log log = log_begin(source);
    char *line = NULL;
    bool ok = true;
    while (ok && (ok = input_read_line(&source->input, &line, error)) && line)
        ok = read_line(&log, line, error);
    repeats_free(&log.repeats);
    text_free(&log.joined);
    return ok;
}

const Format log_format = {"log", false, recognises, read_log};
