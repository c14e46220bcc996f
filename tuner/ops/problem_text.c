// A problem's fields as text, and as the cells of a table.
#include "base/number.h"
#include "ops/problem.h"

#include <inttypes.h>

bool field_needs_quotes(const Field *field) {
    return field->kind == FIELD_AXES || field->kind == FIELD_EPILOGUE;
}

void problem_field_text(const Problem *problem, int field, Text *out) {
    const Field *info = &problem->op->fields[field];
    Number value = problem->values[problem->op->slots[field]];
    int64_t axes[GFXTUNE_MAX_RANK];
    switch (info->kind) {
    case FIELD_WORD:
        text_add(out, word_name(info->words, value.integer));
        break;
    case FIELD_REAL:
        text_add_real(out, value.real);
        break;
    case FIELD_BOOLEAN:
        text_add(out, value.integer ? "true" : "false");
        break;
    case FIELD_EPILOGUE:
        if (!value.integer)
            text_add(out, info->fallback_in_words);
        else
            text_add(out, info->is_gate ? problem->gate : problem->epilogue);
        break;
    case FIELD_AXES:
        if (info->is_block && !value.integer) {
            text_add(out, "none");
            break;
        }
        for (int axis = 0, count = problem_axes(problem, info->name, axes); axis < count; axis++)
            text_printf(out, "%s%" PRId64, axis ? "x" : "", axes[axis]);
        break;
    default:
        text_printf(out, "%" PRId64, value.integer);
    }
}

char *problem_text(const Problem *problem) {
    Text text = {0};
    text_add(&text, problem->op->name);
    for (int i = 0; i < problem->op->field_count; i++) {
        if (!problem_is_default(problem, i)) {
            text_printf(&text, " %s=", problem->op->fields[i].name);
            problem_field_text(problem, i, &text);
        }
    }
    return text_take(&text);
}

void op_columns(const Op *op, Table *table) {
    for (int i = 0; op->table->rank && i < op->field_count; i++)
        if (!op->fields[i].is_new)
            table_columns(table, op->fields[i].name);
}

void newer_field_columns(Table *table) {
    for (size_t i = 0; op_at(i); i++)
        for (const Field *field = op_at(i)->fields; field->name; field++)
            table_columns(table, field->name);
}

void problem_cells(const Problem *problem, Table *table) {
    table_text(table, "op", problem->op->name);
    Text text = {0};
    for (int i = 0; i < problem->op->field_count; i++) {
        const Field *field = &problem->op->fields[i];
        Number value = problem->values[problem->op->slots[i]];
        if (field->kind == FIELD_INTEGER) {
            table_integer(table, field->name, value.integer);
        } else if (field->kind == FIELD_REAL) {
            table_real(table, field->name, value.real);
        } else if (field->kind == FIELD_BOOLEAN) {
            table_boolean(table, field->name, value.integer);
        } else {
            text_clear(&text);
            problem_field_text(problem, i, &text);
            table_text(table, field->name, text.data);
        }
    }
    text_free(&text);
}
