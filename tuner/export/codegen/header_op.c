// One operation's struct and functions in the lookup header, made from its field table.
#include "export/codegen/c_expr.h"
#include "export/codegen/header.h"
#include "export/runtime/scope.h"

#include <assert.h>
#include <inttypes.h>

// C++ wants designators in order, and people give the sizes, then the types, then the rest.
// Newer fields come last, so that no member moves.
static int member_group(const Field *field) {
    if (field->is_new)
        return 3;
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
    text_printf(out, "; // %s\n", field->help);
}

static void add_struct(Text *out, const Op *op) {
    text_add(out, "\ntypedef struct {\n");
    for (int group = 0; group < 4; group++)
        for (const Field *field = op->fields; field->name; field++)
            if (member_group(field) == group)
                add_member(out, field);
    text_printf(out, "} gfxtune_%s;\n", op->name);
}

static void add_axes_reading(const CPrinter *printer, int index) {
    const Op *op = printer->op;
    text_printf(printer->out,
                "    for (int axis = 0; axis < %d; axis++)\n"
                "        gfxtune_take(s, %d + axis, p->%s[axis], ",
                op->fields[index].most_axes, op->slots[index], op->fields[index].name);
    if (op->fallbacks[index]) {
        text_add(printer->out, "axis >= ");
        c_value(printer, op->axis_counts[index]);
        text_add(printer->out, " ? 0 : ");
    }
}

static void add_reading(const CPrinter *printer, int index) {
    const Op *op = printer->op;
    const char *name = op->fields[index].name;
    FieldKind kind = op->fields[index].kind;
    Text *out = printer->out;
    if (kind == FIELD_AXES)
        add_axes_reading(printer, index);
    else if (kind == FIELD_EPILOGUE)
        text_printf(out, "    gfxtune_take(s, %d, gfxtune_epilogue_hash(p->%s), ", op->slots[index],
                    name);
    else
        text_printf(out, "    gfxtune_take%s(s, %d, p->%s%s, ", kind == FIELD_REAL ? "_real" : "",
                    op->slots[index], name, kind == FIELD_BOOLEAN ? " != 0" : "");
    if (op->fallbacks[index])
        c_value(printer, op->fallbacks[index]);
    text_add(out, op->fallbacks[index] ? ");\n" : "0);\n");
}

static void add_reader(Text *out, const Op *op) {
    text_printf(out,
                "\nstatic inline void gfxtune_%s_read(gfxtune_scope *s, int device, const "
                "gfxtune_%s *p) {\n    gfxtune_begin(s, device);\n",
                op->name, op->name);
    for (int i = 0; i < op->field_count; i++)
        add_reading(&(CPrinter){out, op}, i);
    text_add(out, "}\n");
}

static void add_checks(const CPrinter *printer) {
    const Op *op = printer->op;
    for (int i = 0; i < op->field_count; i++) {
        const Field *field = &op->fields[i];
        if (field->kind == FIELD_REAL)
            text_printf(printer->out, "    gfxtune_finite(s, gfxtune_real_of(s->slots[%d]));\n",
                        op->slots[i]);
        if (field->kind != FIELD_INTEGER && field->kind != FIELD_AXES)
            continue;
        text_printf(printer->out, "    gfxtune_check_slots(s, %d, %d, ", op->slots[i],
                    op->slots[i + 1] - op->slots[i]);
        c_integer(printer, op->axis_counts[i], 1);
        text_printf(printer->out, ", %" PRId64 ");\n", field->least);
    }
}

// A predicate may count on the rules before it.
static void add_rule(const CPrinter *printer, const ParsedRule *parsed) {
    Text *out = printer->out;
    const ValidityRule *rule = parsed->rule;
    if (parsed->axis_count) {
        text_add(out, "    for (int axis = 0; axis < ");
        c_value(printer, parsed->axis_count);
        text_add(out, "; axis++)\n    ");
    }
    if (!rule->predicate) {
        text_add(out, "    gfxtune_require(s, ");
        c_truth(printer, parsed->terms[0]);
        text_printf(out, "); // %s\n", rule->field);
        return;
    }
    text_add(out, "    {\n        const int64_t operands[] = {");
    for (int i = 0; i < parsed->term_count; i++) {
        text_add(out, i ? ", " : "");
        c_value(printer, parsed->terms[i]);
    }
    text_printf(out,
                "};\n        gfxtune_require(s, !s->failed && %s(operands, %d)); // %s\n    }\n",
                rule->condition, parsed->term_count, rule->field);
}

static void add_features(const CPrinter *printer) {
    const Op *op = printer->op;
    for (int i = 0; i < op->special_case_count; i++) {
        text_add(printer->out, "    s->features |= (uint64_t)");
        c_truth(printer, op->special_cases[i]);
        text_printf(printer->out, " << %d;\n", op->slots[op->field_count] + i);
    }
    text_printf(printer->out, "    s->features &= ~(UINT64_C(1) << %d); // align\n",
                op->slots[op_field(op, "align", NULL)]);
}

static void add_deriver(Text *out, const Op *op) {
    CPrinter printer = {out, op};
    text_printf(out, "\nstatic uint64_t gfxtune_%s_derive(gfxtune_scope *s, int64_t *work) {\n",
                op->name);
    add_checks(&printer);
    for (size_t i = 0; i < op->scope.count; i++) {
        const Symbol *symbol = op->scope.symbols[i];
        if (symbol->kind != SYMBOL_DEFINITION)
            continue;
        text_printf(out, "    s->derived[%zu] = ", printer.derived);
        c_integer(&printer, c_is_real(op, symbol->definition) ? NULL : symbol->definition, 0);
        text_printf(out, "; // %s\n", symbol->name);
        printer.derived++;
        assert(printer.derived <= GFXTUNE_DERIVED);
    }
    for (size_t i = 0; i < op->rule_count; i++)
        add_rule(&printer, &op->rules[i]);
    add_features(&printer);
    for (int i = 0; i < WORK_SIZES; i++) {
        text_printf(out, "    work[%d] = ", i);
        c_value(&printer, op->work[i]);
        text_add(out, ";\n");
    }
    text_add(out, "    const int64_t signature[] = {");
    for (int i = 0; i < op->signature_length; i++) {
        text_add(out, i ? ", " : "");
        c_value(&printer, op->signature[i]);
    }
    text_printf(out, "};\n    return gfxtune_hash(signature, %d);\n}\n", op->signature_length);
}

void header_add_problem(Text *out, const Op *op, bool is_tuned) {
    add_struct(out, op);
    add_reader(out, op);
    if (is_tuned)
        add_deriver(out, op);
}

void header_add_finder(Text *out, const Op *op) {
    const char *name = op->name;
    text_printf(
        out,
        "\nstatic inline gfxtune_match gfxtune_find_%s(int device, const gfxtune_%s *problem) {\n"
        "    gfxtune_match none = {NULL, 0, 0, 0, NULL, 0, NULL, NULL};\n    if (!problem)\n       "
        " return none;\n"
        "    gfxtune_scope s;\n    gfxtune_%s_read(&s, device, problem);\n"
        "    return gfxtune_match_of(&gfxtune_%s_table, gfxtune_solve(&gfxtune_%s_table, &s, "
        "INT64_MAX));\n}\n",
        name, name, name, name, name);
}
