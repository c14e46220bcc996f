// Tables as people save them: finds the separator and the header, and streams the rows.
#include "workload/experts/experts.h"
#include "workload/quantized/calls.h"

#include <csv.h>
#include <sys/stat.h>

// How far down the header may be.
enum { LINES_SEARCHED = 100 };

// hipBLASLt's first tuning files have no header.
static const char tuning_file_columns[] =
    "transA,transB,grouped_gemm,batch_count,m,n,k,alpha,lda,stride_a,beta,ldb,stride_b,ldc,"
    "stride_c,ldd,stride_d,a_type,b_type,c_type,d_type,compute_type,scaleA,scaleB,scaleC,scaleD,"
    "amaxD,activation_type,bias_vector,bias_type,rotating,,,us,solution_index,gfx,cu_num";

typedef struct {
    struct csv_parser parser;
    char separator;
    Strings cells;
    bool complete; // a quoted cell may span lines
} Splitter;

static void take_cell(void *text, size_t length, void *context) {
    Splitter *splitter = context;
    ScopedString cell = formatted("%.*s", (int)length, length ? (const char *)text : "");
    // pandas writes a switch or a mode as 1.0, and a spreadsheet guards "-acc" with an apostrophe.
    pattern_replace("^\\d+\\K\\.00?$|^'(?= *([=+@-]|(?<= )$))", trim(cell), "");
    if (splitter->separator != ' ' || *cell)
        strings_add(&splitter->cells, cell);
}

static void end_row(int terminator __attribute__((unused)), void *context) {
    ((Splitter *)context)->complete = true;
}

static void splitter_begin(Splitter *splitter, char separator) {
    *splitter = (Splitter){.separator = separator, .complete = true};
    csv_init(&splitter->parser, CSV_REPALL_NL);
    csv_set_blk_size(&splitter->parser, 1 << 16); // a long cell grows in steps of this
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

static size_t count_matching(const Strings *cells, const char *pattern) {
    size_t count = 0;
    for (size_t i = 0; i < cells->count; i++)
        count += matches(pattern, cells->items[i]);
    return count;
}

#define count_numbers(cells) count_matching(cells, "^\\d[\\d.]*$")

// The settings may supply one of the sizes.
static bool is_header(const Strings *cells) {
    int sizes =
        !!count_named(cells, "m c") + !!count_named(cells, "n") + !!count_named(cells, "k size");
    return count_named(cells, "token model_dim inter_dim") == 3 || sizes == 3 ||
           (sizes == 2 && !count_numbers(cells));
}

// The header's line, counted among those that are not empty; 0 without one, and -1 without a table.
// A title may name the columns in prose, so a header counts only if a row of numbers follows it.
static int find_header(const char *head, char separator) {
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
        with_digits += pattern_find("\\d", at, length, 0) != NULL;
        splitter_free(&splitter);
        at += length;
    }
    bool is_table = header ? rows || lines <= header + 1 : 2 * rows > with_digits;
    return is_table ? header : -1;
}

// The first that gives a header, else the first that gives a table, else NULL.
static const char *find_separator(const Source *source) {
    for (int least = 1; least >= 0; least--)
        for (const char *separator = ",;\t| "; *separator; separator++)
            if (find_header(source->input.text.data, *separator) >= least)
                return separator;
    return NULL;
}

typedef struct {
    Source *source;
    Splitter splitter;
    Strings columns;
    bool has_header;
    enum { PLAIN_ROWS, BLAS_ROWS, AITER_GEMM_ROWS, AITER_MOE_ROWS } kind;
    unsigned aiter_scheme;
    bool lists_solutions; // of one call, as hipblaslt-bench prints them
} Csv;

static bool take_columns(Csv *csv, const Strings *names, Error *error) {
    Strings *columns = &csv->columns;
    strings_free(columns);
    csv->lists_solutions = names->count && matches("^\\[.*]:", names->items[0]);
    for (size_t i = 0; i < names->count && i < MOST_PAIRS; i++) {
        const char *name = trim(names->items[i]);
        if (csv->lists_solutions && i == 0) // "[0]:transA"
            name = strchr(name, ':') + 1;
        if (strcasecmp(name, "d_type") == 0 && count_named(names, "a_type"))
            name = "out"; // the type of D, and no loose spelling of dtype
        if (listed_loosely(name, "m n k dtype") && count_named(columns, name))
            return fail(error, EXIT_USAGE, "%s: the column '%s' is there twice",
                        csv->source->input.name, name);
        strings_add(columns, name);
    }
    csv->aiter_scheme =
        count_named(columns, "op")
            ? 0
            : aiter_scheme_of_table(csv->source, count_named(columns, "kernelName"));
    csv->kind = PLAIN_ROWS;
    if (count_named(columns, "model_dim"))
        csv->kind = AITER_MOE_ROWS;
    else if (count_named(columns, "transA transB transposeA transposeB") ||
             settings_word(csv->source->settings, "transA"))
        csv->kind = BLAS_ROWS;
    else if (csv->aiter_scheme ||
             count_named(columns, "outdtype scaleAB bpreshuffle q_dtype_w cu_num libtype"))
        csv->kind = AITER_GEMM_ROWS;
    return true;
}

// A default in place of some cells would quietly make the row another problem.
static void take_empty_cell(const Csv *csv, Record *record, const char *column) {
    if (listed_loosely(column, TYPE_COLUMN " q_dtype_w transA transB")) {
        if (!settings_for_field(csv->source->settings, column))
            record_refuse(record, "%.200s is empty", column);
    } else if (csv->kind != PLAIN_ROWS
                   ? *column && !listed_loosely(column, RESULT_COLUMNS " name")
                   : listed_loosely(column, COUNT_COLUMN " " BATCH_COLUMN " layout bias") &&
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
    // A tuner's row goes on to its results, so one that stops before them was cut.
    const Strings reached = {columns->items,
                             cells->count < columns->count ? cells->count : columns->count};
    misfits |=
        count_named(columns, "us solution_index") && !count_named(&reached, "us solution_index");
    if (misfits)
        record_refuse(record, "there are %zu cells for %zu columns", cells->count, columns->count);
    for (size_t i = 0; i < columns->count; i++) {
        if (i >= cells->count || !cells->items[i][0])
            take_empty_cell(csv, record, columns->items[i]);
        else if (columns->items[i][0])
            record_add_pair(record, columns->items[i], cells->items[i]);
    }
}

static const char *spellings_of(const char *field) {
    static const char *const spellings[] = {TYPE_COLUMN, "b_dtype b_type",
                                            OUTPUT_TYPE_COLUMN " c_type", BATCH_COLUMN};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (listed(field, spellings[i]))
            return spellings[i];
    return field;
}

// The columns are our own fields.
static void read_plain_row(Record *record) {
    const char *op = record_text(record, "op", NULL);
    op = op ? op : settings_word(record->source->settings, "op");
    record->count = record_integer(record, COUNT_COLUMN, 1, 1);
    COPY_STRING(record->origin, record_text(record, "origin", ""));
    ProblemDraft draft = draft_begin(record, op ? op : "gemm");
    for (int i = 0; draft.problem.op && i < draft.problem.op->field_count; i++) {
        const char *field = draft.problem.op->fields[i].name;
        const char *value = record_text(record, spellings_of(field), NULL);
        if (!value && equal(field, "dtype"))
            record_require_type_setting(record);
        draft_text(&draft, field, listed(field, "dtype out") ? record_type(record, value) : value);
    }
    if (!record_find(record, "epilogue") && record_switch(record, "bias"))
        draft_text(&draft, "epilogue", "acc+bias");
    record_type(record, record_text(record, "compute_type", NULL));
    record_ignore_rest(record, "problem");
    draft_add(&draft, NULL);
}

static bool read_row(Csv *csv, int64_t line, Error *error) {
    const Strings *cells = &csv->splitter.cells, *columns = &csv->columns;
    if (!count_matching(cells, "[a-z\\d]"))
        return true;
    if (is_header(cells)) // tables that were joined
        return !csv->has_header || take_columns(csv, cells, error);
    // In a plain table, the first cell may be a layer's name.
    bool is_total = csv->kind != PLAIN_ROWS && listed_loosely(cells->items[0], "total grand_total");
    if (!columns->count || is_total || cells->items[0][0] == '#' ||
        (!count_numbers(cells) && (!csv->has_header || 2 * cells->count < columns->count))) {
        csv->source->summary.other_lines++;
        return true;
    }
    Record record;
    record_begin(&record, csv->source, line);
    take_cells(csv, &record);
    record.name = record_text(&record, "name layer", "");
    record.count = !csv->lists_solutions;
    if (csv->kind == PLAIN_ROWS)
        read_plain_row(&record);
    else if (csv->kind == BLAS_ROWS)
        blas_call_read(&record, BLAS_TABLE);
    else if (csv->kind == AITER_GEMM_ROWS)
        aiter_read_gemm(&record, csv->aiter_scheme);
    else
        aiter_read_experts(&record);
    return record_end(&record, error);
}

static bool read_rows(Csv *csv, int header_line, Error *error) {
    Input *input = &csv->source->input;
    Splitter *splitter = &csv->splitter;
    const Strings *given = settings_for_field(csv->source->settings, "columns");
    ScopedStrings known = {0};
    if (!header_line && !given && starts_with(input->text.data, "Git Version:")) {
        strings_add_split(&known, tuning_file_columns, ',');
        given = &known;
    }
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

// A quick pass over a large file, so that too many rows are refused before any is parsed.
static bool check_length(const Source *source, int header_line, Error *error) {
    struct stat file;
    if (equal(source->path, "-") || fstat(source->input.file, &file) != 0 ||
        file.st_size < 4 * (off_t)MOST_PROBLEMS)
        return true;
    const size_t slots = 2 * (size_t)MOST_PROBLEMS;
    uint64_t *seen = allocate(slots, sizeof *seen);
    int64_t rows = -header_line;
    Input input;
    bool ok = input_open(&input, source->path, error);
    for (char *line = NULL;
         ok && rows <= MOST_PROBLEMS && (ok = input_read_line(&input, &line, error)) && line;) {
        uint64_t hash = text_hash(line) | 1;
        size_t slot = hash % slots;
        while (seen[slot] && seen[slot] != hash)
            slot = (slot + 1) % slots;
        rows += !seen[slot] && *line;
        seen[slot] = hash;
    }
    input_close(&input);
    free(seen);
    return ok &&
           (rows <= MOST_PROBLEMS || fail(error, EXIT_USAGE, "%s: more than %d different rows",
                                          source->input.name, MOST_PROBLEMS));
}

static bool read_csv(Source *source, Error *error) {
    const char *separator = find_separator(source);
    int header_line = separator ? find_header(source->input.text.data, *separator) : 0;
    Csv csv = {source};
    splitter_begin(&csv.splitter, *(separator ? separator : ","));
    bool ok = check_length(source, header_line, error) && read_rows(&csv, header_line, error);
    splitter_free(&csv.splitter);
    strings_free(&csv.columns);
    return ok;
}

static bool recognises(const Source *source) {
    return find_separator(source) != NULL;
}

const Format csv_format = {"csv", false, recognises, read_csv};
