// One operation's part of the lookup header, made from its field table.
#include "base/memory.h"
#include "base/number.h"
#include "export/header.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A key is the device and then every slot, with a real number as its bits.
typedef struct {
    const HeaderRow *row;
    int64_t *key;
    size_t width;
} Entry;

// C++ wants designators in order, and people give the sizes, then the types, then the rest.
static int member_group(const Field *field) {
    if (!field->fallback)
        return 0;
    return equal(field->name, "dtype") || equal(field->name, "out") ? 1 : 2;
}

static void add_member(Text *out, const Field *field) {
    static const char *const types[] = {
        [FIELD_INTEGER] = "int64_t ", [FIELD_REAL] = "double ",  [FIELD_WORD] = "int ",
        [FIELD_BOOLEAN] = "int ",     [FIELD_AXES] = "int64_t ", [FIELD_EPILOGUE] = "const char *"};
    text_printf(out, "    %s%s", types[field->kind], field->name);
    if (field->kind == FIELD_AXES)
        text_printf(out, "[%d]", field->most_axes);
    text_printf(out, "; /* %s */\n", field->help);
}

static void add_struct(Text *out, const Op *op) {
    text_add(out, "\ntypedef struct {\n");
    for (int group = 0; group < 3; group++)
        for (const Field *field = op->fields; field->name; field++)
            if (member_group(field) == group)
                add_member(out, field);
    text_printf(out, "} gfxtune_%s;\n", op->name);
}

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    for (size_t i = 0; i < a->width; i++)
        if (a->key[i] != b->key[i])
            return a->key[i] < b->key[i] ? -1 : 1;
    return 0;
}

static Entry entry_of(const HeaderRow *row, const Problem *problem) {
    Entry entry = {.row = row};
    *APPEND(entry.key, entry.width) = row->device;
    for (int i = 0; i < problem->op->slots[problem->op->field_count]; i++) {
        const Number *value = &problem->values[i];
        memcpy(APPEND(entry.key, entry.width),
               value->is_real ? (const void *)&value->real : &value->integer, sizeof(int64_t));
    }
    return entry;
}

static void add_table(Text *out, const Op *op, const Entry *entries, size_t count) {
    text_printf(out, "\nstatic const int64_t gfxtune_%s_keys[] = {\n", op->name);
    for (size_t i = 0; i < count; i++) {
        text_add(out, "   ");
        for (size_t j = 0; j < entries[i].width; j++)
            text_printf(out, " %" PRId64 ",", entries[i].key[j]);
        text_add(out, "\n");
    }
    text_printf(out, "};\n\nstatic const gfxtune_solution gfxtune_%s_solutions[] = {\n", op->name);
    for (size_t i = 0; i < count; i++) {
        const Winner *winner = entries[i].row->winner;
        text_printf(out, "    {%d, ", entries[i].row->instance);
        text_add_real(out, winner->time_us);
        text_printf(out, ", %" PRId64 "}, /* %s */\n", winner->workspace_bytes, winner->problem);
    }
    text_add(out, "};\n");
}

static void add_default(Text *out, const Op *op, int index) {
    static const char *const forms[] = {[FIELD_INTEGER] = "gfxtune_integer_or",
                                        [FIELD_REAL] = "gfxtune_real_or",
                                        [FIELD_WORD] = "(int)gfxtune_integer_or",
                                        [FIELD_AXES] = "gfxtune_integer_or"};
    const Field *field = &op->fields[index];
    if (field->kind == FIELD_BOOLEAN || field->kind == FIELD_EPILOGUE)
        return;
    const char *axis = field->kind == FIELD_AXES ? "[axis]" : "";
    if (axis[0]) {
        text_add(out, "    for (int axis = 0; axis < ");
        expr_print_c(op->axis_counts[index], "p.", out);
        text_add(out, "; axis++)\n    ");
    }
    text_printf(out, "    p.%s%s = %s(p.%s%s, ", field->name, axis, forms[field->kind], field->name,
                axis);
    expr_print_c(op->fallbacks[index], "p.", out);
    text_add(out, ");\n");
}

static void add_key_part(Text *out, const Field *field) {
    for (int axis = 0; axis < field->most_axes; axis++)
        text_printf(out, "        p.%s[%d],\n", field->name, axis);
    if (field->kind == FIELD_REAL || field->kind == FIELD_EPILOGUE)
        text_printf(out, "        gfxtune_%s(p.%s),\n",
                    field->kind == FIELD_REAL ? "real_bits" : "epilogue_hash", field->name);
    else if (field->kind != FIELD_AXES)
        text_printf(out, "        p.%s%s,\n", field->name,
                    field->kind == FIELD_BOOLEAN ? " != 0" : "");
}

static void add_finder(Text *out, const Op *op, size_t count) {
    const char *name = op->name;
    text_printf(
        out,
        "\nstatic inline gfxtune_match gfxtune_find_%s(int device, const gfxtune_%s *problem) {\n",
        name, name);
    if (count == 0) {
        text_add(
            out,
            "    (void)device;\n    (void)problem;\n    return gfxtune_match_at(NULL, -1);\n}\n");
        return;
    }
    text_printf(out, "    gfxtune_%s p = *problem;\n", name);
    for (int i = 0; i < op->field_count; i++)
        if (op->fallbacks[i])
            add_default(out, op, i);
    text_add(out, "    const int64_t key[] = {\n        device,\n");
    for (const Field *field = op->fields; field->name; field++)
        add_key_part(out, field);
    text_printf(
        out,
        "    };\n    return gfxtune_match_at(gfxtune_%s_solutions,\n"
        "        gfxtune_search(gfxtune_%s_keys, %zu, sizeof key / sizeof key[0], key));\n}\n",
        name, name, count);
}

bool header_add_op(Text *out, const Op *op, const HeaderRow *rows, size_t count, Error *error) {
    Entry *entries = allocate(count, sizeof *entries);
    size_t entry_count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Problem problem;
        ok = problem_parse(&problem, rows[i].winner->problem, error);
        if (ok && problem.op == op)
            entries[entry_count++] = entry_of(&rows[i], &problem);
    }
    qsort(entries, entry_count, sizeof *entries, compare_entries);
    add_struct(out, op);
    if (entry_count)
        add_table(out, op, entries, entry_count);
    add_finder(out, op, entry_count);
    for (size_t i = 0; i < entry_count; i++)
        free(entries[i].key);
    free(entries);
    return ok;
}
