#include "family/conventions.h"

#include "base/memory.h"
#include "expr/tree.h"
#include "family/arguments.h"
#include "family/values.h"

#include <stdlib.h>

// Where an operation's output lies, as OutputRule has it. That holds only while the fields in
// `packed` are at their defaults.
static const struct {
    const char *op, *run, *counts[2], *strides[2], *packed;
} outputs[] = {
    {"gemm", "out_row_major ? n : m", {"out_row_major ? m : n", "batch"}, {"ldc", "stride_c"}},
    {"grouped_gemm", "pair_count * out_columns"},
    {"conv", "products * rows * columns"},
    {"pool", "n * c * out_size"},
    {"pool_backward", "n * c * size"},
    {"contraction", "m * n", .packed = "c_strides,out_strides"},
};

static bool has_only_field(const Op *op, const Expr *definition, const Symbol *field) {
    for (int i = 0; i < op->field_count; i++) {
        const Symbol *symbol = scope_find(&op->scope, op->fields[i].name);
        if (op->fallbacks[i] && expr_uses(definition, symbol) != (symbol == field))
            return false;
    }
    return true;
}

// One of the operation's definitions counts only if it stands for that field alone: a kernel that
// is passed `out_size` has not been told of the dilation.
static bool names_field(const Op *op, const Expr *expr, const Symbol *field) {
    if (!expr)
        return false;
    const Symbol *symbol = expr->symbol;
    bool found = symbol == field;
    if (symbol && symbol->definition)
        found = op_definition_place(op, symbol) < 0 ? names_field(op, symbol->definition, field)
                                                    : has_only_field(op, symbol->definition, field);
    for (size_t i = 0; !found && i < COUNT_OF(expr->operands); i++)
        found = names_field(op, expr->operands[i], field);
    return found;
}

static bool passes_field(const Family *family, const char *name) {
    const Op *op = family->op;
    const Symbol *field = scope_find(&op->scope, name);
    bool found = false;
    for (int i = 0; field && i < family->launch_count; i++) {
        const LaunchRule *launch = &family->launches[i];
        for (size_t j = 0; j < launch->argument_count; j++)
            found |= names_field(op, launch->arguments[j].value, field);
        for (size_t j = 0; j < launch->template_value_count; j++)
            found |= names_field(op, launch->template_values[j], field);
    }
    return found;
}

static bool passes_tensor(const Family *family, int source) {
    for (int i = 0; i < family->launch_count; i++)
        for (size_t j = 0; j < family->launches[i].argument_count; j++)
            if (family->launches[i].arguments[j].source == source)
                return true;
    return false;
}

// The texts are ours, and use the operation's names, which the family's own may hide.
static Expr *parse_built_in(const Family *family, const char *text) {
    Error ignored;
    return text ? expr_parse(text, &family->op->scope, NULL, &ignored) : NULL;
}

static Expr *keep_built_in(Family *family, const char *text) {
    return keep_expression(family, parse_built_in(family, text));
}

static void assume(Family *family, char *term) {
    family->assumed = expr_both(family->assumed, parse_built_in(family, term));
    free(term);
}

static void assume_default(Family *family, const Field *field) {
    if (field->kind != FIELD_AXES)
        assume(family, formatted("%s == (%s)", field->name, field->fallback));
    for (int axis = 0; field->kind == FIELD_AXES && axis < field->most_axes; axis++) {
        char *number = formatted("%d", axis);
        char *fallback = replace_name(field->fallback, "axis", number);
        assume(family, formatted("(%s) <= %d || %s[%d] == (%s)", field->axis_count, axis,
                                 field->name, axis, fallback));
        free(fallback);
        free(number);
    }
}

// `handles` alone decides on a field that is opt-in, and the epilogue's operands go with it.
static void assume_defaults(Family *family) {
    const Op *op = family->op;
    for (const Field *field = op->fields; field->name; field++)
        if (field->fallback && !field->opt_in &&
            (!field->operand || strings_contain(&family->handles, "epilogue")) &&
            !strings_contain(&family->handles, field->name) && !passes_field(family, field->name) &&
            !names_field(op, family->supports, scope_find(&op->scope, field->name)))
            assume_default(family, field);
}

static bool describe_output(Family *family, const Node *place, Error *error) {
    size_t row = 0;
    while (row < COUNT_OF(outputs) && !equal(outputs[row].op, family->op->name))
        row++;
    if (row == COUNT_OF(outputs))
        return fail_at(place, error, "the output of %s cannot be cleared", family->op->name);
    OutputRule *output = &family->output;
    output->element_bytes = keep_built_in(family, "out_bytes");
    output->run = keep_built_in(family, outputs[row].run);
    for (int i = 0; i < 2; i++) {
        output->counts[i] = keep_built_in(family, outputs[row].counts[i]);
        output->strides[i] = keep_built_in(family, outputs[row].strides[i]);
    }
    Strings packed = {0};
    if (outputs[row].packed)
        strings_add_split(&packed, outputs[row].packed, ',');
    for (size_t i = 0; i < packed.count; i++)
        assume_default(family, &family->op->fields[op_field(family->op, packed.items[i], NULL)]);
    strings_free(&packed);
    return true;
}

// Kernels tend to compute `beta * out` even where beta is 0, and the output may hold NaNs.
static bool read_output(Family *family, const Node *root, Error *error) {
    OutputRule *output = &family->output;
    const Node *clears = node_get(root, "clear_output");
    const Symbol *beta = scope_find(&family->op->scope, "beta");
    output->out = tensor_source(family->op, "out");
    output->c = tensor_source(family->op, "c");
    bool passes_beta = passes_field(family, "beta");
    if (family->argument_count && beta && output->c >= 0 && !passes_tensor(family, output->c) &&
        (passes_beta || names_field(family->op, family->supports, beta)))
        output->copies = keep_built_in(family, "beta != 0");
    if (!read_expression(family, clears, &output->clears, error))
        return false;
    if (!clears && family->argument_count && passes_beta)
        output->clears = keep_built_in(family, "beta == 0");
    return (!output->copies && !output->clears) ||
           describe_output(family, clears ? clears : root, error);
}

bool read_conventions(Family *family, const Node *root, Error *error) {
    if (family->argument_count)
        assume_defaults(family);
    bool ok = read_output(family, root, error);
    keep_expression(family, family->assumed);
    return ok;
}
