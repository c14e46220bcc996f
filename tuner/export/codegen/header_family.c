// A family's descriptor as C: what plan_make does, for an exported table.
#include "export/codegen/c_expr.h"
#include "export/codegen/header.h"

#include <inttypes.h>

#define MAY_BE_UNUSED "    (void)s, (void)parameters;\n"

static void add_definitions(const CPrinter *printer, const Family *family) {
    for (size_t i = 0; i < family->scope.count; i++) {
        const Symbol *symbol = family->scope.symbols[i];
        if (symbol->kind != SYMBOL_DEFINITION)
            continue;
        text_printf(printer->out,
                    "\nstatic inline %s %s_let_%s(gfxtune_scope *s, const int32_t *parameters) "
                    "{\n" MAY_BE_UNUSED "    return ",
                    c_is_real(family->op, symbol->definition) ? "double" : "int64_t",
                    printer->family, symbol->name);
        c_value(printer, symbol->definition);
        text_add(printer->out, ";\n}\n");
    }
}

static void add_statement(const CPrinter *printer, const char *before, const Expr *expr,
                          int64_t otherwise, const char *after) {
    text_add(printer->out, before);
    c_integer(printer, expr, otherwise);
    text_add(printer->out, after);
}

static void add_list(const CPrinter *printer, Expr *const *exprs, int count, int64_t otherwise) {
    for (int i = 0; i < count; i++)
        add_statement(printer, i ? ", " : ",\n            {", exprs[i], otherwise,
                      i + 1 == count ? "}" : "");
}

static void open_block(const CPrinter *printer, const Expr *when) {
    text_add(printer->out, when ? "    if (!!" : "    ");
    if (when)
        c_truth(printer, when);
    text_add(printer->out, when ? ") {\n" : "{\n");
}

static void add_argument(const CPrinter *printer, const ArgumentRule *rule) {
    const NumberType *type = rule->type;
    text_printf(printer->out, "        gfxtune_pass(plan, %d, ", rule->source);
    // Every word is a double's, and C has no name for the least of them but the macro.
    bool is_any = type && type->least == INT64_MIN;
    text_add(printer->out, is_any ? "" : "gfxtune_within(s, ");
    if (type && type->real_word) {
        text_printf(printer->out, "gfxtune_%s_word((double)", type->name);
        c_value(printer, rule->value);
        text_add(printer->out, ")");
    } else {
        c_integer(printer, rule->value, 0);
    }
    if (!is_any)
        text_printf(printer->out, ", INT64_C(%" PRId64 "), INT64_C(%" PRId64 "))",
                    type ? type->least : 0, type ? type->most : INT64_MAX);
    text_add(printer->out, ");\n");
}

static void add_output(const CPrinter *printer, const OutputRule *rule, const Expr *when, int c) {
    if (!when)
        return;
    open_block(printer, when);
    text_printf(printer->out, "        gfxtune_output output = {%d, %d, ", rule->out, c);
    c_integer(printer, rule->run, 0);
    add_list(printer, rule->counts, 2, 1);
    add_list(printer, rule->strides, 2, 0);
    add_statement(printer, "};\n        gfxtune_join_runs(&output, ", rule->element_bytes, 1,
                  ");\n        plan->output = output;\n    }\n");
}

static void add_requirement(const CPrinter *printer, const Expr *condition) {
    if (!condition)
        return;
    text_add(printer->out, "    if (!gfxtune_require(s, ");
    c_truth(printer, condition);
    text_add(printer->out, "))\n        return;\n");
}

static void add_launch(const CPrinter *printer, const LaunchRule *rule, int entry) {
    open_block(printer, rule->when);
    for (size_t i = 0; i < rule->argument_count; i++)
        add_argument(printer, &rule->arguments[i]);
    text_printf(printer->out, "        gfxtune_launch launch = {%d", entry);
    add_list(printer, rule->grid, 3, 1);
    add_list(printer, rule->block, 3, 1);
    add_statement(printer, ",\n            ", rule->shared_bytes, 0, ", ");
    add_statement(printer, "", rule->overlaps, 0,
                  "};\n        gfxtune_check_launch(s, &launch);\n"
                  "        plan->launches[plan->launch_count++] = launch;\n    }\n");
}

static void add_map(const CPrinter *printer, const TensorMapRule *rule, int index) {
    text_printf(printer->out, "    plan->maps[plan->map_count++].argument = -1;\n");
    open_block(printer, rule->when);
    text_printf(printer->out, "        gfxtune_map map = {%d", rule->argument);
    add_statement(printer, ",\n            ", rule->workspace_offset, -1, "");
    add_statement(printer, ", ", rule->element_bytes, 1, "");
    add_statement(printer, ", ", rule->swizzle_bytes, 16, "");
    add_list(printer, rule->extents, 3, 1);
    add_list(printer, rule->strides, 2, 0);
    add_list(printer, rule->box, 3, 1);
    add_statement(printer, ", ", rule->images, 0, "");
    add_statement(printer, ", ", rule->layers, 0, "");
    add_list(printer, rule->first, WINDOW_AXES, 0);
    add_list(printer, rule->last, WINDOW_AXES, 0);
    add_list(printer, rule->steps, WINDOW_AXES, 1);
    text_printf(printer->out,
                "};\n        gfxtune_check_map(s, &map, plan->workspace_bytes);\n"
                "        plan->maps[%d] = map;\n    }\n",
                index);
}

static void add_plan(const CPrinter *printer, const Family *family) {
    text_printf(printer->out,
                "\nstatic void %s_plan(gfxtune_scope *s, const int32_t *parameters, gfxtune_plan "
                "*plan) {\n" MAY_BE_UNUSED,
                printer->family);
    add_requirement(printer, family->supports);
    add_requirement(printer, family->assumed);
    add_output(printer, &family->output, family->output.clears, -1);
    add_output(printer, &family->output, family->output.copies, family->output.c);
    add_statement(printer, "    plan->workspace_bytes = gfxtune_within(s, ",
                  family->workspace_bytes, 0, ", 0, INT64_C(1) << 56);\n");
    add_statement(printer, "    plan->clear_bytes = gfxtune_within(s, ", family->clear_bytes, 0,
                  ", 0, plan->workspace_bytes);\n");
    for (int i = 0; i < family->map_count; i++)
        add_map(printer, &family->maps[i], i);
    for (int i = 0; i < family->launch_count; i++)
        add_launch(printer, &family->launches[i], i);
    if (family->worth_trying) {
        // A guess that overflows rules out no launch.
        text_printf(printer->out,
                    "    if (!s->failed && s->traits[%d]) {\n        plan->is_unlikely = !",
                    VARIABLE_TRUSTS_GUESSES - VARIABLE_CU_COUNT);
        c_truth(printer, family->worth_trying);
        text_add(printer->out, " || s->failed;\n        s->failed = 0;\n    }\n");
    }
    text_add(printer->out, "}\n");
}

void header_add_family(Text *out, const Family *family, const char *name) {
    CPrinter printer = {out, family->op, SIZE_MAX, name};
    text_printf(out, "\n// The family \"%s\". Its parameters:", family->name);
    for (int i = 0; i < family->parameter_count; i++)
        text_printf(out, " %s", family->parameters[i].name);
    text_add(out, family->parameter_count ? "" : " none");
    if (family->output.copies)
        text_add(out, "\n#define GFXTUNE_COPIES_C");
    add_definitions(&printer, family);
    add_plan(&printer, family);
    text_printf(out, "\nstatic const gfxtune_family %s = {%s_plan, {", name, name);
    for (int i = 0; i < family->launch_count; i++)
        text_printf(out, "%s\"%s\"", i ? ", " : "", family->launches[i].entry);
    text_add(out, "}};\n");
}
