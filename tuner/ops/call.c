#include "ops/call.h"

#include "ops/epilogue_operands.h"

#include <inttypes.h>

void call_init(Call *call, const Problem *problem) {
    const Op *op = problem->op;
    *call = (Call){.count = op->argument_count, .tensor_count = op->tensor_count};
    for (int i = 0; i < op->argument_count; i++) {
        const ArgumentSource *source = &op->arguments[i];
        if (source->from == FROM_TENSOR) {
            call->tensor_at[source->index] = i;
        } else if (source->from == FROM_WORKSPACE) {
            call->workspace_at = i;
        } else {
            Number value = source->from == FROM_SLOT ? problem->values[source->index]
                                                     : problem_value(problem, source->name);
            call->values[i] = value.is_real ? (Argument){.real = value.real}
                                            : (Argument){.integer = value.integer};
        }
    }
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
