// What the database derives from the field tables: each problem's fields, and each operation's
// views. Both are rebuilt when a gfxtune with other field tables opens the file.
#include "db/sql.h"

#include <stdlib.h>

static bool is_integer(const Field *field) {
    return field->kind == FIELD_INTEGER || field->kind == FIELD_BOOLEAN;
}

void store_problem_fields(Store *store, int64_t problem_id, const Problem *problem) {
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
            text_printf(sql,
                        ",\n    CAST((SELECT value FROM problem_fields WHERE problem_id = p.id AND "
                        "name = '%s') AS %s) AS \"%s\"",
                        field->name, column_type(field), field->name);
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
                          "FROM %s base JOIN problems p ON p.text = base.problem WHERE p.op = '%s'",
                          op->name, base, op->name, base, text_string(&columns), base, op->name);
    sql_script(store, sql);
    free(sql);
    text_free(&columns);
}

// Everything that a field's column or stored value depends on. The caller frees it.
static char *describe_field_tables(void) {
    Text text = {0};
    for (size_t i = 0; op_at(i); i++)
        for (const Field *field = op_at(i)->fields; field->name; field++)
            text_printf(&text, "%s.%s %s%s = %s\n", op_at(i)->name, field->name, column_type(field),
                        field->is_new ? " new" : "", field->fallback ? field->fallback : "");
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
            store_problem_fields(store, sqlite3_column_int64(query, 0), &problem);
        free(text);
    }
    enum { OLD_BEST_COLUMNS = 15, OLD_RESULTS_COLUMNS = 19 };
    for (size_t i = 0; op_at(i); i++) {
        create_view(store, op_at(i), "best", OLD_BEST_COLUMNS);
        create_view(store, op_at(i), "results", OLD_RESULTS_COLUMNS);
    }
    char *description = describe_field_tables();
    sql_script(store, "DELETE FROM field_tables");
    sql_run(store, "INSERT INTO field_tables VALUES (?)", "s", description);
    free(description);
}
