#include "ops/epilogue.h"

#include "ops/dtype.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>

const Word operand_shapes[] = {
    {"scalar", GFXTUNE_SHAPE_SCALAR, "shape_scalar"},
    {"m", GFXTUNE_SHAPE_M, "shape_m"},
    {"n", GFXTUNE_SHAPE_N, "shape_n"},
    {"mn", GFXTUNE_SHAPE_MN, "shape_mn"},
    {"nm", GFXTUNE_SHAPE_NM, "shape_nm"},
    {0},
};

typedef struct {
    const char *name, *dtype, *shape;
} Operand;

static const Operand operands[OPERAND_COUNT] = {
    {"bias", "bias_dtype", "bias_shape"}, {"d0", "d0_dtype", "d0_shape"},
    {"d1", "d1_dtype", "d1_shape"},       {"d2", "d2_dtype", "d2_shape"},
    {"d3", "d3_dtype", "d3_shape"},
};

static Scope scope = {.for_epilogues = true};

static void fill_scope(void) {
    scope_add(&scope, "acc", SYMBOL_VARIABLE, 0, NULL);
    for (int i = 0; i < OPERAND_COUNT; i++)
        scope_add(&scope, operands[i].name, SYMBOL_VARIABLE, 0, NULL);
}

static Expr *parse(const char *text, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_scope);
    size_t offset = 0;
    Expr *tree = expr_parse(text, &scope, &offset, error);
    if (!tree)
        error_prefix(error, "at position %zu", offset + 1);
    return tree;
}

// 63 bits of FNV-1a. The lookup header computes the same.
static int64_t hash_of(const char *text) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return (int64_t)(hash >> 1);
}

static bool adopt(Problem *problem, const Expr *tree, const Text *canonical, Error *error) {
    if (!expr_uses(tree, scope_find(&scope, "acc")))
        return fail(error, EXIT_USAGE, "it must use acc, the product");
    if (expr_largest_number(tree) > FLT_MAX)
        return fail(error, EXIT_USAGE, "it holds a number outside the range of f32");
    if (canonical->length >= EPILOGUE_SIZE)
        return fail(error, EXIT_USAGE, "it is longer than %d characters", EPILOGUE_SIZE - 1);
    // The canonical text is what is read from now on, and it has brackets that `--x` had not.
    Expr *again = expr_parse(canonical->data, &scope, NULL, error);
    if (!again)
        return false;
    expr_free(again);
    COPY_STRING(problem->epilogue, equal(canonical->data, "acc") ? "" : canonical->data);
    problem->operands_used = 0;
    for (int i = 0; i < OPERAND_COUNT; i++)
        problem->operands_used |= (unsigned)expr_uses(tree, scope_find(&scope, operands[i].name))
                                  << i;
    return true;
}

bool epilogue_set(Problem *problem, const char *text, int64_t *hash, Error *error) {
    Expr *tree = parse(text, error);
    if (!tree)
        return false;
    Text canonical = {0};
    expr_print_compact(tree, &canonical);
    bool ok = adopt(problem, tree, &canonical, error);
    *hash = problem->epilogue[0] ? hash_of(problem->epilogue) : 0;
    text_free(&canonical);
    expr_free(tree);
    return ok;
}

static bool is_used(const Problem *problem, int operand) {
    return problem->operands_used >> operand & 1;
}

// Otherwise one computation would have several keys, and a lookup of one would miss the others.
bool epilogue_validate(Problem *problem, Error *error) {
    for (int i = 0; i < 2 * OPERAND_COUNT; i++) {
        const Operand *operand = &operands[i / 2];
        const char *name = i % 2 ? operand->shape : operand->dtype;
        int field = op_field(problem->op, name, NULL);
        if (field >= 0 && problem->given[field] && !is_used(problem, i / 2) &&
            !problem_is_default(problem, field))
            return problem_refuse(problem, name, error, "the epilogue does not use %s",
                                  operand->name);
    }
    return true;
}

static bool validate_scale(Problem *problem, const char *name, Error *error) {
    double size = fabs(problem_value(problem, name).real);
    if (problem_integer(problem, "out") == GFXTUNE_I32 && !problem->epilogue[0])
        return (size == trunc(size) && size <= INT32_MAX) ||
               problem_refuse(problem, name, error,
                              "must be a whole i32 for an i32 output with no epilogue");
    return size == 0 || (size >= FLT_MIN && size <= FLT_MAX) ||
           problem_refuse(problem, name, error, "is outside the range of f32");
}

bool validate_scales(Problem *problem, Error *error) {
    return validate_scale(problem, "alpha", error) && validate_scale(problem, "beta", error);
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

int epilogue_tensors(const Problem *problem, const OperandFrame *frame, Tensor *tensors) {
    for (int i = 0; i < OPERAND_COUNT; i++) {
        tensors[i] =
            (Tensor){.name = operands[i].name, .role = TENSOR_UNUSED, .dtype = GFXTUNE_F32};
        if (!is_used(problem, i))
            continue;
        tensors[i].role = TENSOR_INPUT;
        tensors[i].dtype = (int)problem_integer(problem, operands[i].dtype);
        shape_operand(problem, frame, problem_integer(problem, operands[i].shape), &tensors[i]);
    }
    return OPERAND_COUNT;
}

void epilogue_macros(const Problem *problem, Text *out) {
    Error ignored;
    Expr *tree = problem->epilogue[0] ? parse(problem->epilogue, &ignored) : NULL;
    if (!tree)
        return;
    text_add(out, "#define GFXTUNE_EPILOGUE(f, acc, bias, d0, d1, d2, d3) ");
    expr_print_calls(tree, out);
    expr_free(tree);
    for (int kind = 0; kind < 2; kind++) {
        text_printf(out, "\n#define GFXTUNE_OPERAND_%s", kind ? "SHAPES" : "DTYPES");
        for (int i = 0; i < OPERAND_COUNT; i++)
            text_printf(out, "%s %" PRId64, i ? "," : "",
                        is_used(problem, i)
                            ? problem_integer(problem, kind ? operands[i].shape : operands[i].dtype)
                            : 0);
    }
    text_add(out, "\n");
}
