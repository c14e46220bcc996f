// Tables as people save them: finds the separator and the header, and streams the rows.
#include "base/memory.h"
#include "workload/tables/table_rows.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// How far down the header may be.
enum { LINES_SEARCHED = 50 };

static const char separators[] = ",;\t| ";

typedef struct {
    struct csv_parser parser;
    char separator;
    Strings cells;
    bool complete; // a quoted cell may span lines
} Splitter;

static void take_cell(void *text, size_t length, void *context) {
    Splitter *splitter = context;
    char *copy = formatted("%.*s", (int)length, length ? (const char *)text : "");
    const char *cell = trim(copy);
    if (splitter->separator != ' ' || *cell)
        strings_add(&splitter->cells, cell);
    free(copy);
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((Splitter *)context)->complete = true;
}

static void splitter_begin(Splitter *splitter, char separator) {
    *splitter = (Splitter){.separator = separator, .complete = true};
    csv_init(&splitter->parser, CSV_REPALL_NL);
    csv_set_delim(&splitter->parser, (unsigned char)separator);
}

static void splitter_feed(Splitter *splitter, const char *line, size_t length) {
    if (splitter->complete)
        strings_free(&splitter->cells);
    splitter->complete = false;
    csv_parse(&splitter->parser, line, length, take_cell, end_row, splitter);
    csv_parse(&splitter->parser, "\n", 1, take_cell, end_row, splitter);
}

static void splitter_free(Splitter *splitter) {
    csv_free(&splitter->parser);
    strings_free(&splitter->cells);
}

static size_t count_named(const Strings *cells, const char *names) {
    size_t count = 0;
    for (size_t i = 0; i < cells->count; i++)
        count += listed_loosely(cells->items[i], names);
    return count;
}

static size_t count_numbers(const Strings *cells) {
    size_t count = 0;
    for (size_t i = 0; i < cells->count; i++) {
        const char *cell = cells->items[i];
        count += isdigit((unsigned char)cell[0]) && !cell[strspn(cell, "0123456789.")];
    }
    return count;
}

// The settings may supply one of the sizes.
static bool is_header(const Strings *cells) {
    int sizes =
        !!count_named(cells, "m c") + !!count_named(cells, "n") + !!count_named(cells, "k size");
    return sizes == 3 || (sizes == 2 && !count_numbers(cells));
}

typedef struct {
    char separator;  // 0 if the head holds no table
    int header_line; // counted among the lines that are not empty; 0 if there is none
} TableLayout;

static bool has_numbers(const char *line) {
    return isdigit((unsigned char)line[strcspn(line, "0123456789\r\n")]);
}

// A title may name the columns in prose, so a header counts only if a row of numbers follows it.
static TableLayout survey(const char *head, char separator) {
    Splitter splitter;
    int lines = 0, header = 0, rows = 0, with_digits = 0;
    for (const char *at = head; *(at += strspn(at, "\r\n")) && lines < LINES_SEARCHED;) {
        size_t length = strcspn(at, "\r\n");
        splitter_begin(&splitter, separator);
        splitter_feed(&splitter, at + (*at == '#'), length - (*at == '#'));
        lines++;
        if (is_header(&splitter.cells) && (!header || !rows)) {
            header = lines;
            rows = 0;
        }
        bool is_yaml = memchr(at, '[', length) != NULL;
        rows += header ? count_numbers(&splitter.cells) > 0
                       : count_numbers(&splitter.cells) >= 2 && !is_yaml;
        with_digits += has_numbers(at);
        splitter_free(&splitter);
        at += length;
    }
    bool is_table = header ? rows || lines <= header + 1 : 2 * rows > with_digits;
    return is_table ? (TableLayout){separator, header} : (TableLayout){0};
}

static TableLayout find_layout(const Source *source) {
    TableLayout headless = {0};
    for (const char *separator = separators; *separator; separator++) {
        TableLayout layout = survey(source->input.text.data, *separator);
        if (layout.header_line)
            return layout;
        headless = headless.separator ? headless : layout;
    }
    return headless;
}

typedef struct {
    Source *source;
    Splitter splitter;
    Strings columns;
    bool has_header;
    void (*read_row)(Record *record);
} Csv;

static bool take_columns(Csv *csv, const Strings *names, Error *error) {
    strings_free(&csv->columns);
    bool is_blas = settings_word(csv->source->settings, "transA") != NULL;
    bool is_aiter = is_aiter_file_name(csv->source->path);
    for (size_t i = 0; i < names->count && i < MOST_PAIRS; i++) {
        const char *name = trim(names->items[i]);
        if (listed_loosely(name, "m n k dtype") && count_named(&csv->columns, name) &&
            strcasecmp(name, "d_type") != 0)
            return fail(error, EXIT_USAGE, "%s: the column '%s' is there twice",
                        csv->source->input.name, name);
        strings_add(&csv->columns, name);
        is_blas |= is_blas_column(name);
        is_aiter |= is_aiter_column(name);
    }
    csv->read_row = is_aiter ? aiter_read_row : plain_read_row;
    if (is_blas)
        csv->read_row = blas_read_row;
    return true;
}

static bool has_word_or_number(const Strings *cells) {
    for (size_t i = 0; i < cells->count; i++)
        for (const char *at = cells->items[i]; *at; at++)
            if (isalnum((unsigned char)*at))
                return true;
    return false;
}

// A default in place of some cells would quietly make the row another problem.
static void take_empty_cell(const Csv *csv, Record *record, const char *column) {
    if (listed_loosely(column, TYPE_COLUMN " q_dtype_w transA transB")) {
        if (!settings_for_field(csv->source->settings, column))
            record_refuse(record, "%.200s is empty", column);
    } else if (listed_loosely(column, COUNT_COLUMN " " BATCH_COLUMN " layout bias bpreshuffle") &&
               !count_named(&csv->columns, "op")) {
        record_assume(record, "the default for an empty '%.40s'", column);
    }
}

static void take_cells(const Csv *csv, Record *record) {
    const Strings *cells = &csv->splitter.cells, *columns = &csv->columns;
    // Between spaces there is no telling which cell is the empty one.
    bool misfits = csv->splitter.separator == ' ' && cells->count < columns->count;
    for (size_t i = columns->count; i < cells->count; i++)
        misfits |= cells->items[i][0] != '\0';
    if (misfits)
        record_refuse(record, "there are %zu cells for %zu columns", cells->count, columns->count);
    for (size_t i = 0; i < columns->count; i++) {
        if (i >= cells->count || !cells->items[i][0])
            take_empty_cell(csv, record, columns->items[i]);
        else if (columns->items[i][0])
            record_add_pair(record, columns->items[i], cells->items[i]);
    }
}

static bool read_row(Csv *csv, int64_t line, Error *error) {
    const Strings *cells = &csv->splitter.cells, *columns = &csv->columns;
    if (!has_word_or_number(cells))
        return true;
    if (is_header(cells)) // tables that were joined
        return !csv->has_header || take_columns(csv, cells, error);
    if (!columns->count || cells->items[0][0] == '#' ||
        (!csv->has_header && !count_numbers(cells))) {
        csv->source->summary.other_lines++;
        return true;
    }
    Record record;
    record_begin(&record, csv->source, line);
    take_cells(csv, &record);
    csv->read_row(&record);
    return record_end(&record, error);
}

static bool read_rows(Csv *csv, int header_line, Error *error) {
    Input *input = &csv->source->input;
    Splitter *splitter = &csv->splitter;
    const Strings *given = settings_for_model(csv->source->settings, "columns");
    csv->has_header = header_line && !given;
    if (!header_line && !given)
        return fail(error, EXIT_USAGE,
                    "%s: the table has no header; name its columns, as in --columns m,n,k",
                    input->name);
    bool ok = !given || take_columns(csv, given, error);
    int64_t row_line = 0;
    for (char *line = NULL; ok && (ok = input_read_line(input, &line, error)) && line;) {
        if (input->overlong || (!splitter->complete && input->line > row_line + LINES_SEARCHED))
            break;
        header_line -= header_line && *line;
        if (header_line)
            continue;
        row_line = splitter->complete ? input->line : row_line;
        line += *line == '#' && !csv->columns.count;
        splitter_feed(splitter, line, strlen(line));
        ok = !splitter->complete || read_row(csv, row_line, error);
    }
    if (ok && (input->overlong || !splitter->complete))
        return fail(error, EXIT_USAGE, "%s:%lld: %s", input->name,
                    (long long)(input->overlong ? input->line : row_line),
                    input->overlong ? "the line is longer than 1 MiB" : "a quote is never closed");
    return ok;
}

static bool read_csv(Source *source, Error *error) {
    TableLayout layout = find_layout(source);
    Csv csv = {source};
    splitter_begin(&csv.splitter, (char)(layout.separator ? layout.separator : ','));
    bool ok = read_rows(&csv, layout.header_line, error);
    splitter_free(&csv.splitter);
    strings_free(&csv.columns);
    return ok;
}

static bool recognises(const Source *source) {
    return find_layout(source).separator != 0;
}

const Format csv_format = {"csv", false, recognises, read_csv};
