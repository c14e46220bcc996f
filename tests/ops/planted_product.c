// A GEMM, convolution or contraction with one deliberate fault, named as FAULT by the including
// file.
#include <gfxtune/product.h>

enum {
    CORRECT,
    DROPS_LAST_TERM,
    PADS_WRONG_SIDE,
    IGNORES_DILATION,
    FLIPS_FILTER,
    MIXES_UP_GROUPS,
    DIVIDES_BY_GROUPS_TWICE,
    TRANSPOSES_B,
    IGNORES_A_STRIDES,
    READS_C_WITH_OUT_STRIDES,
    IGNORES_OUT_STRIDES,
    TRANSPOSES_OPERAND,
    SCALES_BY_COLUMN,
    APPROXIMATES_GELU,
    ROUNDS_TWICE,
    READS_UNSIGNED,
    SUMS_IN_FLOAT,
    FINISHES_IN_FLOAT,
    TRUNCATES,
    WRAPS,
    ROUNDS_TO_TF32,
    READS_OTHER_F8,
    OVERFLOWS_TO_NAN,
};

static int fault = FAULT;

#undef GFXTUNE_STEP_gelu
#define GFXTUNE_STEP_gelu(x)                                                                       \
    (fault == APPROXIMATES_GELU ? GFXTUNE_ACTIVATION(gelu_tanh)(x) : GFXTUNE_ACTIVATION(gelu)(x))

static gfxtune_sum factor(const gfxtune_args *p, int side, int64_t batch, int64_t row, int64_t k) {
    gfxtune_sum value =
        gfxtune_element(p, side, batch, gfxtune_row_part(p, side, row), gfxtune_k_part(p, side, k));
    if (fault == ROUNDS_TO_TF32)
        return (gfxtune_sum)gfxtune_bits_float((gfxtune_float_bits((float)value) + 0x1000) &
                                               ~0x1fffU);
    if (fault == READS_OTHER_F8)
        return (gfxtune_sum)gfxtune_f8_to_float(gfxtune_f8_from_float((float)value, false), true);
    return fault == READS_UNSIGNED && side == GFXTUNE_SIDE_A && value < 0 ? value + 256 : value;
}

static gfxtune_sum right_factor(const gfxtune_args *p, int64_t batch, int64_t n, int64_t k) {
#ifdef GFXTUNE_OP_CONV
    int64_t channels = gfxtune_group_c(p), taps = gfxtune_volume(p->filter, GFXTUNE_AXES);
    if (fault == FLIPS_FILTER) // forward, with channels last
        k = (taps - 1 - k / channels) * channels + k % channels;
    if (fault == MIXES_UP_GROUPS)
        batch = (batch + 1) % p->groups;
    if (fault == DIVIDES_BY_GROUPS_TWICE &&
        k % gfxtune_group_k(p) >= gfxtune_group_k(p) / p->groups)
        return 0;
#endif
    return fault == TRANSPOSES_B ? factor(p, GFXTUNE_SIDE_B, batch, k, n)
                                 : factor(p, GFXTUNE_SIDE_B, batch, n, k);
}

static gfxtune_sum sum_of(const gfxtune_args *p, int64_t batch, int64_t m, int64_t n) {
    gfxtune_sum sum = 0;
    for (int64_t k = gfxtune_natural_sizes(p).depth - 1 - (fault == DROPS_LAST_TERM); k >= 0; k--) {
        sum += factor(p, GFXTUNE_SIDE_A, batch, m, k) * right_factor(p, batch, n, k);
        sum = fault == SUMS_IN_FLOAT ? (gfxtune_sum)(float)sum : sum;
    }
    return sum;
}

static gfxtune_real through_epilogue(const gfxtune_args *p, gfxtune_place place,
                                     gfxtune_real value) {
#ifdef GFXTUNE_EPILOGUE
    const void *pointers[] = GFXTUNE_OPERAND_POINTERS(p);
    gfxtune_real x[GFXTUNE_OPERAND_COUNT] = {0};
    place.crosswise = fault == TRANSPOSES_OPERAND ? place.out : place.crosswise;
    place.m = fault == SCALES_BY_COLUMN ? place.n : place.m;
    for (int i = 0; i < GFXTUNE_OPERAND_COUNT; i++)
        if (GFXTUNE_OPERAND_SHAPE(i))
            x[i] = gfxtune_load_real(pointers[i],
                                     gfxtune_operand_offset(GFXTUNE_OPERAND_SHAPE(i), &place),
                                     GFXTUNE_OPERAND_DTYPE(i));
    value = GFXTUNE_EPILOGUE(GFXTUNE_STEP, value, x[0], x[1], x[2], x[3], x[4]);
#endif
    (void)p, (void)place;
    return value;
}

// As gfxtune_finish, but never in integers.
static void finish(const gfxtune_args *p, gfxtune_place place, gfxtune_sum sum) {
    gfxtune_scaling scaling = gfxtune_scaling_of(p);
    gfxtune_real value = (gfxtune_real)scaling.alpha * (gfxtune_real)sum;
    if (scaling.beta != 0)
        value += (gfxtune_real)scaling.beta * gfxtune_read_out(scaling.c, place.c);
    if (fault == ROUNDS_TWICE) {
        gfxtune_write_out(p->out, place.out, value);
        value = gfxtune_read_out(p->out, place.out);
    }
    value = through_epilogue(p, place, value);
    if (fault == FINISHES_IN_FLOAT)
        value = (float)value;
    if (fault == TRUNCATES)
        value = (gfxtune_real)(int32_t)value;
    if (fault == WRAPS)
        value = (int8_t)__builtin_lrint(value);
    if (fault == OVERFLOWS_TO_NAN && value * value > 464 * 464)
        value = gfxtune_bits_float(0x7fc00000);
    gfxtune_write_out(p->out, place.out, value);
}

static void misread_arguments(gfxtune_args *p) {
#if defined(GFXTUNE_OP_CONV)
    p->pad[0] = fault == PADS_WRONG_SIDE ? p->pad_end[0] : p->pad[0];
    p->dilation[0] = fault == IGNORES_DILATION ? 1 : p->dilation[0];
#elif defined(GFXTUNE_OP_CONTRACTION)
    p->a_strides[0] = fault == IGNORES_A_STRIDES ? p->m[1] * p->a_strides[1] : p->a_strides[0];
    p->c_strides[0] = fault == READS_C_WITH_OUT_STRIDES ? p->out_strides[0] : p->c_strides[0];
    if (fault == IGNORES_OUT_STRIDES)
        p->out_strides[0] = p->m[1] * p->out_strides[1];
#endif
    (void)p;
}

GFXTUNE_KERNEL void kernel(gfxtune_args p) {
    misread_arguments(&p);
    gfxtune_sizes sizes = gfxtune_natural_sizes(&p);
    bool in_integers = GFXTUNE_OUT == GFXTUNE_I32 && fault != FINISHES_IN_FLOAT;
    for (int64_t i = 0; i < sizes.batch * sizes.rows * sizes.columns; i++) {
        int64_t batch = i / sizes.columns / sizes.rows, m = i / sizes.columns % sizes.rows,
                n = i % sizes.columns;
        gfxtune_place place = gfxtune_natural_place(&p, batch, m, n);
        if (in_integers)
            gfxtune_finish(&p, place, sum_of(&p, batch, m, n));
        else
            finish(&p, place, sum_of(&p, batch, m, n));
    }
}
