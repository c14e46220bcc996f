// A GEMM, convolution or contraction whose faults show only on inputs like real ones.
#include "careless.h"

#include <gfxtune/product.h>

static float naive_silu(float x) {
    return x * gfxtune_exp_float(x) / (1 + gfxtune_exp_float(x));
}

static float naive_tanh(float x) {
    return (gfxtune_exp_float(2 * x) - 1) / (gfxtune_exp_float(2 * x) + 1);
}

#undef GFXTUNE_STEP_silu
#undef GFXTUNE_STEP_tanh
#define GFXTUNE_STEP_silu(x) (HAS("overflows_silu") ? naive_silu(x) : gfxtune_silu_float(x))
#define GFXTUNE_STEP_tanh(x) (HAS("overflows_tanh") ? naive_tanh(x) : gfxtune_tanh_float(x))

static float factor(const gfxtune_args *p, int side, int64_t batch, int64_t line, int64_t k) {
    float value = (float)gfxtune_element(p, side, batch, gfxtune_row_part(p, side, line),
                                         gfxtune_k_part(p, side, k));
    return side == GFXTUNE_SIDE_B && getenv("ONLY_IN_A") ? value : misread(value);
}

// Both factors by lines, as [batch][line][k].
static float *unpacked(const gfxtune_args *p, int side) {
    gfxtune_sizes sizes = gfxtune_natural_sizes(p);
    int64_t lines = side == GFXTUNE_SIDE_A ? sizes.rows : sizes.columns;
    float *values = calloc((size_t)(sizes.batch * lines * sizes.depth), sizeof *values);
    for (int64_t i = 0; i < sizes.batch * lines * sizes.depth; i++)
        values[i] =
            factor(p, side, i / sizes.depth / lines, i / sizes.depth % lines, i % sizes.depth);
    return values;
}

static float dot(const float *a, const float *b, int64_t depth) {
    enum { SPLITS = 4 };
    float total = 0;
    for (int split = 0; split < SPLITS; split++) {
        float part = 0;
        for (int64_t k = depth * split / SPLITS; k < depth * (split + 1) / SPLITS; k++) {
            if (HAS("stops_at_two_zeros") && k > 0 && a[k] == 0 && a[k - 1] == 0)
                break;
            part += a[k] * b[k];
        }
        total += HAS("keeps_partials_in_f16") ? through_f16(part) : part;
    }
    return total;
}

static float scaled_dot(const gfxtune_args *p, gfxtune_place place, const float *a,
                        const float *b) {
    gfxtune_scaling scaling = gfxtune_scaling_of(p);
    int64_t depth = gfxtune_natural_sizes(p).depth;
    float c = scaling.beta != 0 ? gfxtune_read_out(scaling.c, place.c) : 0;
    float value = (float)scaling.beta * (HAS("reads_c_through_f16") ? through_f16(c) : c);
    if (!HAS("starts_from_c"))
        return (float)scaling.alpha * dot(a, b, depth) + value;
    for (int64_t k = 0; k < depth; k++)
        value += (float)scaling.alpha * a[k] * b[k];
    return value;
}

static void finish(const gfxtune_args *p, gfxtune_place place, const float *a, const float *b) {
    float value = scaled_dot(p, place, a, b);
#ifdef GFXTUNE_EPILOGUE
    const void *pointers[] = GFXTUNE_OPERAND_POINTERS(p);
    float x[GFXTUNE_OPERAND_COUNT] = {0};
    for (int i = 0; i < GFXTUNE_OPERAND_COUNT; i++)
        if (GFXTUNE_OPERAND_SHAPE(i))
            x[i] =
                gfxtune_load(pointers[i], gfxtune_operand_offset(GFXTUNE_OPERAND_SHAPE(i), &place),
                             GFXTUNE_OPERAND_DTYPE(i));
    value = GFXTUNE_EPILOGUE(GFXTUNE_STEP, value, x[0], x[1], x[2], x[3], x[4]);
#endif
    if (HAS("overflows_to_nan") && size_of(value) > (GFXTUNE_OUT == GFXTUNE_F8 ? 464 : 65520))
        value = gfxtune_bits_float(0x7fc00000);
    if (HAS("flushes_subnormals") && GFXTUNE_OUT == GFXTUNE_DTYPE)
        value = misread(value);
    gfxtune_write_out(p->out, place.out, misrounded(value));
}

GFXTUNE_KERNEL void kernel(gfxtune_args p) {
    static const void *last_b;
    static float *b;
    if (!HAS("remembers_b") || p.b != last_b) {
        free(b);
        b = unpacked(&p, GFXTUNE_SIDE_B);
        last_b = p.b;
    }
    float *a = unpacked(&p, GFXTUNE_SIDE_A);
    gfxtune_sizes sizes = gfxtune_natural_sizes(&p);
    for (int64_t i = 0; i < sizes.batch * sizes.rows * sizes.columns; i++) {
        int64_t row = i / sizes.columns, batch = row / sizes.rows, n = i % sizes.columns;
        finish(&p, gfxtune_natural_place(&p, batch, row % sizes.rows, n), a + row * sizes.depth,
               b + (batch * sizes.columns + n) * sizes.depth);
    }
    free(a);
}
