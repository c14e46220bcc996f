#include "ops/call.h"

#include "ops/epilogue.h"

#include <inttypes.h>

static void add_argument(Call *call, const Problem *problem, const Tensor *tensors,
                         const char *name) {
    for (int i = 0; i < call->tensor_count; i++) {
        if (equal(tensors[i].name, name)) {
            call->tensor_at[i] = call->count++;
            return;
        }
    }
    if (equal(name, "workspace")) {
        call->workspace_at = call->count++;
        return;
    }
    int field = op_field(problem->op, name, NULL);
    if (field >= 0 && problem->op->fields[field].kind == FIELD_AXES) {
        for (int slot = problem->op->slots[field]; slot < problem->op->slots[field + 1]; slot++)
            call->values[call->count++].integer = problem->values[slot].integer;
        return;
    }
    Number value = problem_value(problem, name);
    call->values[call->count++] =
        value.is_real ? (Argument){.real = value.real} : (Argument){.integer = value.integer};
}

void call_init(Call *call, const Problem *problem) {
    Tensor tensors[MAX_TENSORS];
    *call = (Call){.tensor_count = problem_tensors(problem, tensors)};
    for (const char *const *name = problem->op->table->arguments; *name; name++)
        add_argument(call, problem, tensors, *name);
}

void call_bind(Call *call, void *const *tensors, void *workspace) {
    for (int i = 0; i < call->tensor_count; i++)
        call->values[call->tensor_at[i]].pointer = tensors[i];
    call->values[call->workspace_at].pointer = workspace;
}

static void define(Text *out, const char *prefix, const char *name, int64_t value) {
    text_printf(out, "#define GFXTUNE_%s", prefix);
    text_add_capitals(out, name);
    text_printf(out, " %" PRId64 "\n", value);
}

void problem_macros(const Problem *problem, Text *out) {
    define(out, "OP_", problem->op->name, 1);
    for (const char *const *name = problem->op->table->compiled; *name; name++)
        define(out, "", *name, problem_integer(problem, *name));
    epilogue_macros(problem, out);
}
