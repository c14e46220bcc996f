// What the database derives from the field tables: each problem's fields, and each operation's
// views. A change to a field table comes with a migration, after which these are rebuilt.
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

static void create_view(Store *store, const Op *op, const char *base) {
    Text sql = {0};
    text_printf(&sql, "DROP VIEW IF EXISTS %s_%s; CREATE VIEW %s_%s AS\nSELECT base.*", op->name,
                base, op->name, base);
    for (const Field *field = op->fields; field->name; field++)
        text_printf(&sql,
                    ",\n    CAST((SELECT value FROM problem_fields WHERE problem_id = p.id AND "
                    "name = '%s') AS %s) AS \"%s\"",
                    field->name, column_type(field), field->name);
    text_printf(&sql, "\nFROM %s base JOIN problems p ON p.text = base.problem WHERE p.op = '%s'",
                base, op->name);
    sql_script(store, sql.data);
    text_free(&sql);
}

void store_rebuild_field_views(Store *store) {
    sqlite3_stmt *query = sql_query(store, "SELECT id, text FROM problems", "");
    while (sql_step(store, query)) {
        Problem problem;
        char *text = column_string(query, 1);
        if (problem_parse(&problem, text, &store->failure))
            store_problem_fields(store, sqlite3_column_int64(query, 0), &problem);
        else
            store->failed = true;
        free(text);
    }
    for (size_t i = 0; op_at(i); i++) {
        create_view(store, op_at(i), "best");
        create_view(store, op_at(i), "results");
    }
}
