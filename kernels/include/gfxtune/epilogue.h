// From a finished sum to its output element. When the problem has an epilogue, the tuner defines
// GFXTUNE_EPILOGUE, and a list of the operands' types and shapes in which 0 marks an unused one.
#ifndef GFXTUNE_EPILOGUE_H
#define GFXTUNE_EPILOGUE_H

#include <gfxtune/activations.h>
#include <gfxtune/kernel.h>

#ifndef GFXTUNE_EPILOGUE
#define GFXTUNE_OPERAND_DTYPES 0, 0, 0, 0, 0
#define GFXTUNE_OPERAND_SHAPES 0, 0, 0, 0, 0
#endif

#define GFXTUNE_OPERAND_COUNT 5
#define GFXTUNE_PICK_FROM(i, a, b, c, d, e)                                                        \
    (((i) == 0) * (a) + ((i) == 1) * (b) + ((i) == 2) * (c) + ((i) == 3) * (d) + ((i) == 4) * (e))
#define GFXTUNE_PICK(i, ...) GFXTUNE_PICK_FROM(i, __VA_ARGS__)
#define GFXTUNE_OPERAND_DTYPE(i) GFXTUNE_PICK(i, GFXTUNE_OPERAND_DTYPES)
#define GFXTUNE_OPERAND_SHAPE(i) GFXTUNE_PICK(i, GFXTUNE_OPERAND_SHAPES)
#define GFXTUNE_OPERAND_POINTERS(p) {(p)->bias, (p)->d0, (p)->d1, (p)->d2, (p)->d3}

// What each node of the epilogue's tree means. A NaN passes through min and max.
#define GFXTUNE_STEP(name) GFXTUNE_STEP_##name
#define GFXTUNE_STEP_number(x) ((gfxtune_real)(x))
#define GFXTUNE_STEP_add(x, y) ((x) + (y))
#define GFXTUNE_STEP_subtract(x, y) ((x) - (y))
#define GFXTUNE_STEP_multiply(x, y) ((x) * (y))
#define GFXTUNE_STEP_divide(x, y) ((x) / (y))
#define GFXTUNE_STEP_negate(x) (-(x))
#define GFXTUNE_STEP_min(x, y) (-gfxtune_larger(-(x), -(y)))
#define GFXTUNE_STEP_max gfxtune_larger
#define GFXTUNE_STEP_relu(x) gfxtune_larger(x, 0)
#define GFXTUNE_STEP_gelu GFXTUNE_ACTIVATION(gelu)
#define GFXTUNE_STEP_gelu_tanh GFXTUNE_ACTIVATION(gelu_tanh)
#define GFXTUNE_STEP_silu GFXTUNE_ACTIVATION(silu)
#define GFXTUNE_STEP_sigmoid GFXTUNE_ACTIVATION(sigmoid)
#define GFXTUNE_STEP_tanh GFXTUNE_ACTIVATION(tanh)

GFXTUNE_INLINE gfxtune_real gfxtune_larger(gfxtune_real x, gfxtune_real y) {
    return x > y || gfxtune_is_nan(x) ? x : y;
}

// For a sum that is already scaled, and has C added.
GFXTUNE_INLINE gfxtune_out gfxtune_apply_epilogue(gfxtune_real value,
                                                  const gfxtune_real *operands) {
#ifdef GFXTUNE_EPILOGUE
    value = GFXTUNE_EPILOGUE(GFXTUNE_STEP, value, operands[0], operands[1], operands[2],
                             operands[3], operands[4]);
#endif
    (void)operands;
    gfxtune_out result = 0;
    gfxtune_write_out(&result, 0, value);
    return result;
}

// An i32 output with no epilogue never passes through a float, and wraps as i32 does.
#if GFXTUNE_OUT == GFXTUNE_I32 && !defined(GFXTUNE_EPILOGUE)
typedef int32_t gfxtune_scale;

GFXTUNE_INLINE gfxtune_out gfxtune_result(gfxtune_scale alpha, gfxtune_sum sum, gfxtune_scale beta,
                                          gfxtune_out c, const gfxtune_real *operands) {
    (void)operands;
    return (int32_t)((uint32_t)alpha * (uint32_t)sum + (uint32_t)beta * (uint32_t)c);
}
#else
typedef gfxtune_real gfxtune_scale;

// `c` must be 0 when beta is.
GFXTUNE_INLINE gfxtune_out gfxtune_result(gfxtune_scale alpha, gfxtune_sum sum, gfxtune_scale beta,
                                          gfxtune_out c, const gfxtune_real *operands) {
    return gfxtune_apply_epilogue(alpha * (gfxtune_real)sum + beta * gfxtune_read_out(&c, 0),
                                  operands);
}
#endif

#endif
