// What the database derives from the field tables. All of it is rebuilt when a gfxtune with other
// field tables opens the file.
//   problem_fields  a row for each field of each problem
//   OP_fields       the same as a table with a column for each field. A view that gathered the rows
//                   itself would be long, and SQLite parses every view on every new connection.
//   OP_best, OP_results
#include "db/sql.h"

#include <stdlib.h>

static bool is_integer(const Field *field) {
    return field->kind == FIELD_INTEGER || field->kind == FIELD_BOOLEAN;
}

static void add_field_rows(Store *store, int64_t problem_id, const Problem *problem) {
    static const char insert[] = "INSERT OR REPLACE INTO problem_fields VALUES (?, ?, ?)";
    for (int i = 0; i < problem->op->field_count; i++) {
        const Field *field = &problem->op->fields[i];
        Text text = {0};
        problem_field_text(problem, i, &text);
        Number value = problem->values[problem->op->slots[i]];
        if (is_integer(field))
            sql_run(store, insert, "isi", problem_id, field->name, value.integer);
        else if (field->kind == FIELD_REAL)
            sql_run(store, insert, "isd", problem_id, field->name, value.real);
        else
            sql_run(store, insert, "iss", problem_id, field->name, text_string(&text));
        text_free(&text);
    }
}

static const char *column_type(const Field *field) {
    if (is_integer(field))
        return "INTEGER";
    return field->kind == FIELD_REAL ? "REAL" : "TEXT";
}

static void create_table(Store *store, const Op *op) {
    Text sql = {0};
    text_printf(&sql,
                "DROP TABLE IF EXISTS %s_fields;"
                " CREATE TABLE %s_fields (problem_id INTEGER PRIMARY KEY",
                op->name, op->name);
    for (const Field *field = op->fields; field->name; field++)
        text_printf(&sql, ", \"%s\" %s", field->name, column_type(field));
    text_add(&sql, ")");
    sql_script(store, sql.data);
    text_free(&sql);
}

// For the problems from `first_id` on.
static void fill_table(Store *store, const Op *op, int64_t first_id) {
    Text names = {0}, values = {0};
    for (const Field *field = op->fields; field->name; field++) {
        text_printf(&names, ", \"%s\"", field->name);
        text_printf(&values,
                    ", (SELECT value FROM problem_fields WHERE problem_id = p.id AND name = '%s')",
                    field->name);
    }
    char *sql = formatted("INSERT OR REPLACE INTO %s_fields (problem_id%s)"
                          " SELECT id%s FROM problems p WHERE op = ? AND id >= ?",
                          op->name, text_string(&names), text_string(&values));
    sql_run(store, sql, "si", op->name, first_id);
    free(sql);
    text_free(&names);
    text_free(&values);
}

void store_problem_fields(Store *store, int64_t problem_id, const Problem *problem) {
    add_field_rows(store, problem_id, problem);
    fill_table(store, problem->op, problem_id);
}

void store_refill_fields(Store *store) {
    for (size_t i = 0; op_at(i); i++) {
        char *sql = formatted("DELETE FROM %s_fields", op_at(i)->name);
        sql_script(store, sql);
        free(sql);
        fill_table(store, op_at(i), 0);
    }
}

static void add_base_columns(Store *store, Text *sql, const char *base, int64_t first,
                             int64_t end) {
    sqlite3_stmt *query =
        sql_query(store, "SELECT name FROM pragma_table_info(?) WHERE cid >= ? AND cid < ?", "sii",
                  base, first, end);
    while (sql_step(store, query))
        text_printf(sql, "%s base.\"%s\"", sql->length ? "," : "", sqlite3_column_text(query, 0));
}

static void add_field_columns(Text *sql, const Op *op, bool new_ones) {
    for (const Field *field = op->fields; field->name; field++)
        if (field->is_new == new_ones)
            text_printf(sql, ", f.\"%s\"", field->name);
}

// Programs may read columns by position. So the view starts as it did in format 1, with the first
// `old_columns` of the base view and then the old fields, and everything newer follows.
static void create_view(Store *store, const Op *op, const char *base, int64_t old_columns) {
    Text columns = {0};
    add_base_columns(store, &columns, base, 0, old_columns);
    add_field_columns(&columns, op, false);
    add_base_columns(store, &columns, base, old_columns, INT64_MAX);
    add_field_columns(&columns, op, true);
    char *sql = formatted("DROP VIEW IF EXISTS %s_%s; CREATE VIEW %s_%s AS\nSELECT%s\n"
                          "FROM %s_fields f JOIN problems p ON p.id = f.problem_id"
                          " JOIN %s base ON base.problem = p.text",
                          op->name, base, op->name, base, text_string(&columns), op->name, base);
    sql_script(store, sql);
    free(sql);
    text_free(&columns);
}

// Everything that a field's column or stored value depends on. The caller frees it.
static char *describe_field_tables(void) {
    Text text = {0};
    for (size_t i = 0; op_at(i); i++)
        for (const Field *field = op_at(i)->fields; field->name; field++)
            text_printf(&text, "%s_fields.%s %s%s = %s\n", op_at(i)->name, field->name,
                        column_type(field), field->is_new ? " new" : "",
                        field->fallback ? field->fallback : "");
    return text_take(&text);
}

bool store_fields_are_current(Store *store) {
    char *description = describe_field_tables();
    bool current =
        sql_value(store, "SELECT description = ? FROM field_tables", "s", description) != 0;
    free(description);
    return current;
}

void store_rebuild_fields(Store *store) {
    sqlite3_stmt *query = sql_query(store, "SELECT id, text FROM problems", "");
    while (sql_step(store, query)) {
        Problem problem;
        Error unknown;
        char *text = column_string(query, 1);
        // A problem that only another release can read keeps the fields which that one gave it.
        if (problem_parse(&problem, text, &unknown))
            add_field_rows(store, sqlite3_column_int64(query, 0), &problem);
        free(text);
    }
    enum { OLD_BEST_COLUMNS = 15, OLD_RESULTS_COLUMNS = 19 };
    for (size_t i = 0; op_at(i); i++) {
        create_table(store, op_at(i));
        fill_table(store, op_at(i), 0);
        create_view(store, op_at(i), "best", OLD_BEST_COLUMNS);
        create_view(store, op_at(i), "results", OLD_RESULTS_COLUMNS);
    }
    char *description = describe_field_tables();
    sql_script(store, "DELETE FROM field_tables");
    sql_run(store, "INSERT INTO field_tables VALUES (?)", "s", description);
    free(description);
}
