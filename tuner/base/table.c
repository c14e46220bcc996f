#include "base/table.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/quote.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *name;
    Text cell;
    bool set, numeric;
    int width;
} Column;

struct Table {
    FILE *out;
    TableFormat format;
    Column *columns;
    size_t column_count, row_count;
    Strings held; // an aligned table's cells wait until the widths are known
};

Table *table_begin(FILE *out, TableFormat format) {
    Table *table = allocate(1, sizeof *table);
    *table = (Table){.out = out, .format = format};
    return table;
}

static Column *find_column(Table *table, const char *name) {
    for (size_t i = 0; i < table->column_count; i++)
        if (equal(table->columns[i].name, name))
            return &table->columns[i];
    return NULL;
}

void table_columns(Table *table, const char *names) {
    Strings list = {0};
    strings_add_split(&list, names, ' ');
    for (size_t i = 0; i < list.count; i++)
        if (!find_column(table, list.items[i]))
            *APPEND(table->columns, table->column_count) =
                (Column){.name = duplicate(list.items[i]), .width = (int)strlen(list.items[i])};
    strings_free(&list);
}

// The text to fill, or NULL when there is nothing more to write.
static Text *begin_cell(Table *table, const char *name, bool numeric, bool null) {
    Column *column = find_column(table, name);
    if (!column)
        return NULL;
    column->set = true;
    column->numeric |= numeric;
    text_clear(&column->cell);
    if (null && table->format == TABLE_JSON)
        text_add(&column->cell, "null");
    return null ? NULL : &column->cell;
}

void table_text(Table *table, const char *column, const char *value) {
    Text *cell = begin_cell(table, column, false, !value);
    if (!cell)
        return;
    if (table->format == TABLE_JSON)
        quote_json(cell, value);
    else if (table->format == TABLE_CSV)
        quote_csv(cell, value);
    else
        quote_terminal(cell, value, false);
}

void table_integer(Table *table, const char *column, int64_t value) {
    Text *cell = begin_cell(table, column, true, false);
    if (cell)
        text_printf(cell, "%" PRId64, value);
}

void table_boolean(Table *table, const char *column, bool value) {
    Text *cell = begin_cell(table, column, false, false);
    if (cell)
        text_add(cell, value ? "true" : "false");
}

void table_real(Table *table, const char *column, double value) {
    Text *cell = begin_cell(table, column, true, !isfinite(value));
    if (cell)
        text_add_real(cell, value);
}

void table_figure(Table *table, const char *column, double value) {
    if (table->format != TABLE_ALIGNED) {
        table_real(table, column, value);
        return;
    }
    Text *cell = begin_cell(table, column, true, isnan(value));
    bool whole = fabs(value) >= 999.95 && fabs(value) < 1e12;
    if (cell)
        text_printf(cell, whole ? "%.0f" : "%#.4g", value);
}

static void write_csv_header(const Table *table) {
    for (size_t i = 0; i < table->column_count; i++)
        fprintf(table->out, "%s%s", i ? "," : "", table->columns[i].name);
    fputc('\n', table->out);
}

static void write_csv_row(const Table *table) {
    if (table->row_count == 0)
        write_csv_header(table);
    for (size_t i = 0; i < table->column_count; i++)
        fprintf(table->out, "%s%s", i ? "," : "", text_string(&table->columns[i].cell));
    fputc('\n', table->out);
}

static void write_json_row(const Table *table) {
    fputs(table->row_count ? ",\n  {" : "[\n  {", table->out);
    const char *separator = "";
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (column->set) {
            fprintf(table->out, "%s\"%s\": %s", separator, column->name,
                    text_string(&column->cell));
            separator = ", ";
        }
    }
    fputc('}', table->out);
}

// In characters: a byte that continues one takes no room.
static int shown_width(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void hold_row(Table *table) {
    for (size_t i = 0; i < table->column_count; i++) {
        Column *column = &table->columns[i];
        strings_add(&table->held, text_string(&column->cell));
        column->width = (int)larger(column->width, shown_width(text_string(&column->cell)));
    }
}

void table_end_row(Table *table) {
    if (table->format == TABLE_CSV)
        write_csv_row(table);
    else if (table->format == TABLE_JSON)
        write_json_row(table);
    else
        hold_row(table);
    table->row_count++;
    for (size_t i = 0; i < table->column_count; i++) {
        table->columns[i].set = false;
        text_clear(&table->columns[i].cell);
    }
}

// NULL cells stand for the column names.
static void write_aligned_row(const Table *table, char *const *cells) {
    Text line = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        const char *cell = cells ? cells[i] : column->name;
        int bytes = column->width + (int)strlen(cell) - shown_width(cell);
        text_printf(&line, "%*s  ", column->numeric ? bytes : -bytes, cell);
    }
    while (line.length && line.data[line.length - 1] == ' ')
        line.length--;
    fprintf(table->out, "%.*s\n", (int)line.length, text_string(&line));
    text_free(&line);
}

void table_end(Table *table) {
    if (table->format == TABLE_JSON) {
        fputs(table->row_count ? "\n]\n" : "[]\n", table->out);
    } else if (table->format == TABLE_ALIGNED) {
        write_aligned_row(table, NULL);
        for (size_t row = 0; row < table->row_count; row++)
            write_aligned_row(table, table->held.items + row * table->column_count);
    } else if (table->row_count == 0) {
        write_csv_header(table);
    }
    table_discard(table);
}

void table_discard(Table *table) {
    for (size_t i = 0; i < table->column_count; i++) {
        free(table->columns[i].name);
        text_free(&table->columns[i].cell);
    }
    free(table->columns);
    strings_free(&table->held);
    free(table);
}
