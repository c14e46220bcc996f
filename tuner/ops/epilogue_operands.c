#include "ops/epilogue_operands.h"

#include <gfxtune/words.h>
#include <inttypes.h>

const Word operand_shapes[] = {
    {"scalar", GFXTUNE_SHAPE_SCALAR, "shape_scalar"},
    {"m", GFXTUNE_SHAPE_M, "shape_m"},
    {"n", GFXTUNE_SHAPE_N, "shape_n"},
    {"mn", GFXTUNE_SHAPE_MN, "shape_mn"},
    {"nm", GFXTUNE_SHAPE_NM, "shape_nm"},
    {0},
};

// Its type or its shape, and 0 if it is not used.
static int64_t operand_field(const Problem *problem, int operand, const char *suffix) {
    char name[16];
    snprintf(name, sizeof name, "%s_%s", operand_names[operand], suffix);
    return problem->operands_used >> operand & 1 ? problem_integer(problem, name) : 0;
}

int64_t operand_shape(const Problem *problem, int operand) {
    return operand_field(problem, operand, "shape");
}

static void shape_operand(const Problem *problem, const OperandFrame *frame, int64_t shape,
                          Tensor *tensor) {
    if (shape == GFXTUNE_SHAPE_MN || shape == GFXTUNE_SHAPE_NM) {
        bool as_output = shape == problem_integer(problem, "out_shape");
        tensor->view = as_output ? frame->output->view : frame->crosswise;
        tensor->batched = frame->output->batched;
    } else if (shape == GFXTUNE_SHAPE_SCALAR) {
        view_add_axis(&tensor->view, 1, 1);
    } else {
        view_add_axis(&tensor->view, shape == GFXTUNE_SHAPE_M ? frame->m : frame->n, 1);
    }
}

void shape_operands(const Problem *problem, const OperandFrame *frame, Tensor *operands) {
    for (int i = 0; i < OPERAND_COUNT; i++)
        if (operands[i].role != TENSOR_UNUSED)
            shape_operand(problem, frame, operand_shape(problem, i), &operands[i]);
}

void epilogue_macros(const Problem *problem, Text *out) {
    if (problem->gate[0]) {
        text_add(out, "#define GFXTUNE_GATE(f, g, u) ");
        gate_print_calls(problem->gate, out);
        text_add(out, "\n");
    }
    if (!problem->epilogue[0])
        return;
    text_add(out, "#define GFXTUNE_EPILOGUE(f, acc, bias, d0, d1, d2, d3) ");
    epilogue_print_calls(problem->epilogue, out);
    for (int kind = 0; kind < 2; kind++) {
        text_printf(out, "\n#define GFXTUNE_OPERAND_%s", kind ? "SHAPES" : "DTYPES");
        for (int i = 0; i < OPERAND_COUNT; i++)
            text_printf(out, "%s %" PRId64, i ? "," : "",
                        operand_field(problem, i, kind ? "shape" : "dtype"));
    }
    text_add(out, "\n");
}
