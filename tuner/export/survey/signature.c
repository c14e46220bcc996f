#include "export/survey/signature.h"

#include "base/memory.h"
#include "export/runtime/find.h"

_Static_assert(GFXTUNE_FEATURES - WORK_SIZES == 0, "the chooser takes an operation's work");

// None fails on a problem that exists.
static void evaluate_all(Expr *const *exprs, int count, const Problem *problem, int64_t *values) {
    Error ignored;
    for (int i = 0; i < count; i++)
        if (!expr_integer(exprs[i], problem->values, &values[i], &ignored))
            values[i] = 1;
}

void problem_work(const Problem *problem, int64_t work[GFXTUNE_FEATURES]) {
    evaluate_all(problem->op->work, GFXTUNE_FEATURES, problem, work);
}

uint64_t problem_signature(const Problem *problem) {
    const Op *op = problem->op;
    int64_t values[COUNT_OF(op->signature)] = {0};
    evaluate_all(op->signature, op->signature_length, problem, values);
    return gfxtune_hash(values, op->signature_length);
}

static int64_t slot_value(Number number, bool is_real) {
    return is_real ? gfxtune_bits_of(number_real(number)) : number.integer;
}

static int64_t default_of(const Problem *problem, int field, int axis) {
    const Op *op = problem->op;
    Number variables[MAX_SLOTS], value;
    memcpy(variables, problem->values, sizeof variables);
    variables[AXIS_SLOT] = whole(axis);
    Error ignored;
    bool known =
        op->fallbacks[field] && expr_evaluate(op->fallbacks[field], variables, &value, &ignored);
    return known ? slot_value(value, op->fields[field].kind == FIELD_REAL) : 0;
}

void problem_key(const Problem *problem, int device, gfxtune_scope *s) {
    const Op *op = problem->op;
    gfxtune_begin(s, device);
    for (int field = 0; field < op->field_count; field++) {
        int64_t axes[GFXTUNE_MAX_RANK];
        int count = problem_axes(problem, op->fields[field].name, axes);
        for (int axis = 0; axis < count; axis++) {
            Number value = problem->values[op->slots[field] + axis];
            gfxtune_set(s, op->slots[field] + axis, slot_value(value, value.is_real),
                        default_of(problem, field, axis));
        }
    }
}

uint64_t problem_features(const Problem *problem) {
    const Op *op = problem->op;
    gfxtune_scope s;
    problem_key(problem, 0, &s);
    int64_t cases[MAX_SPECIAL_CASES] = {0};
    evaluate_all(op->special_cases, op->special_case_count, problem, cases);
    for (int i = 0; i < op->special_case_count; i++)
        s.features |= (uint64_t)(cases[i] != 0) << (op->slots[op->field_count] + i);
    return s.features & ~(UINT64_C(1) << op->slots[op_field(op, "align", NULL)]);
}
