// The reference grouped GEMM. Its inputs are made as those of one product, of all A's rows by the
// columns of all groups. Its tiles then follow the routing.
#include "outcome.h"

#include <gfxtune/arguments/grouped_gemm.h>

typedef gfxtune_grouped_gemm_args Arguments;

typedef struct {
    gfxtune_reference_header header;
    Arguments p;
} Reference;

#define LEFT_K_FASTEST 1
#define RIGHT_K_FASTEST (!GFXTUNE_B_ROW_MAJOR)

GFXTUNE_INLINE Sizes sizes_of(const Arguments *p) {
    Sizes sizes = {1, p->a_row_count, p->groups * p->n, p->k};
    return sizes;
}

GFXTUNE_INLINE int64_t left_offset(const Arguments *p, int64_t batch, int64_t row, int64_t k) {
    (void)batch;
    return row * p->k + k;
}

GFXTUNE_INLINE int64_t right_offset(const Arguments *p, int64_t batch, int64_t column, int64_t k) {
    (void)batch;
    return GFXTUNE_B_ROW_MAJOR ? (column / p->n * p->k + k) * p->n + column % p->n
                               : column * p->k + k;
}

GFXTUNE_INLINE int64_t left_line(const Arguments *p, int64_t batch, int64_t row) {
    (void)p, (void)batch;
    return row;
}

GFXTUNE_INLINE int64_t right_line(const Arguments *p, int64_t batch, int64_t column) {
    (void)p, (void)batch;
    return column;
}

GFXTUNE_INLINE bool may_transform(const Arguments *p) {
    (void)p;
    return false;
}

GFXTUNE_INLINE int64_t a_row_of(const Arguments *p, int64_t row) {
    if (GFXTUNE_A_ROWS == GFXTUNE_SORTED)
        return row;
    return GFXTUNE_A_ROWS == GFXTUNE_TOKEN ? p->pairs[row] / (int32_t)p->top_k : p->pairs[row];
}

#if GFXTUNE_IS_GATED
// Servers keep the sums in memory on their way to the gate, in 16 bits unless the output has more.
GFXTUNE_INLINE Bounded stored_once(Bounded x) {
    int dtype = format_of(GFXTUNE_OUT).bits >= 16 ? GFXTUNE_OUT : GFXTUNE_BF16;
    if (x.error == 0 && rounded_to(dtype, x.value) == x.value && !may_be_flushed(dtype, x.value))
        return x;
    double size = magnitude(x.value) + x.error;
    x.error += size < format_of(dtype).largest
                   ? unit_roundoff(dtype) * size + format_of(dtype).smallest_normal
                   : infinity();
    x.exact &= rounded_to(dtype, x.value) == x.value;
    return x;
}

// That one rounding may come before the epilogue and the weight, or after them.
GFXTUNE_COLD Bounded before_gate(const Reference *r, Element e, Bounded weight) {
    const void *operands[] = GFXTUNE_OPERAND_POINTERS(&r->p);
    Bounded acc = scaled_sum(&r->header, e), ways[2];
    for (int early = 0; early < 2; early++) {
        ways[early] = through_epilogue(&r->header, operands, &e, early ? stored_once(acc) : acc);
        if (GFXTUNE_WEIGHT == GFXTUNE_BEFORE_GATE)
            ways[early] = bounded_multiply(ways[early], weight);
    }
    Bounded result = stored_once(ways[0]);
    result.error = result.error >= ways[1].error ? result.error : ways[1].error;
    result.exact &= ways[1].exact;
    return result;
}
#endif

// With a gate there are two elements, for g and for u.
GFXTUNE_INLINE void expect_routed(const Reference *r, int64_t pair, const Element *elements) {
    const gfxtune_reference_header *to = &r->header;
    Bounded weight = GFXTUNE_WEIGHT == GFXTUNE_NONE
                         ? exactly(1)
                         : bounded_input(r->p.weights, pair, GFXTUNE_F32);
#if GFXTUNE_IS_GATED
    double activation_error = activation_error_of(to);
    (void)activation_error;
    Bounded g = before_gate(r, elements[0], weight), u = before_gate(r, elements[1], weight);
    Bounded result = GFXTUNE_GATE(BOUNDED, g, u);
#else
    const void *operands[] = GFXTUNE_OPERAND_POINTERS(&r->p);
    if (GFXTUNE_WEIGHT == GFXTUNE_NONE) {
        expect_outcome(to, operands, elements[0]);
        return;
    }
    Bounded result = through_epilogue(to, operands, elements, scaled_sum(to, elements[0]));
#endif
    expect_near(to, elements[0].index,
                GFXTUNE_WEIGHT == GFXTUNE_LAST ? bounded_multiply(result, weight) : result);
}

// Runs before `reference`, which then overwrites what belongs to a row.
GFXTUNE_KERNEL void expect_unrouted(Reference r) {
    GFXTUNE_PARALLEL {
        GFXTUNE_EACH (i, r.p.m * r.p.top_k * r.p.ldc) {
            expect_zero_or_unwritten(&r.header, i);
        }
    }
}

#if GFXTUNE_IS_QUANTIZED
#include "quantization.h"

// The columns from whose start blocks are counted: a group's, or one half's.
GFXTUNE_INLINE int64_t block_span(const Arguments *p) {
    return GFXTUNE_IS_GATED && GFXTUNE_GATE_LAYOUT == GFXTUNE_HALVES ? p->n / 2 : p->n;
}

GFXTUNE_INLINE int64_t blocks_in_group(const Arguments *p) {
    return p->n / block_span(p) * gfxtune_ceil_div(block_span(p), BLOCK_WIDTH(RIGHT));
}

GFXTUNE_INLINE int64_t block_of(const Arguments *p, int side, int64_t batch, int64_t position) {
    (void)batch;
    if (side == LEFT)
        return position / BLOCK_WIDTH(LEFT);
    int64_t span = block_span(p);
    return position / span * gfxtune_ceil_div(span, BLOCK_WIDTH(RIGHT)) +
           position % span / BLOCK_WIDTH(RIGHT);
}

GFXTUNE_INLINE int64_t scale_offset(const Arguments *p, int side, int64_t batch, int64_t position,
                                    int64_t k) {
    int64_t block = block_of(p, side, batch, position),
            blocks = side == LEFT ? gfxtune_ceil_div(p->a_row_count, BLOCK_WIDTH(LEFT))
                                  : blocks_in_group(p);
    return offset_in_scales(p, side, block / blocks, blocks, block % blocks, k);
}

#if GFXTUNE_B_PACKING != GFXTUNE_NONE
GFXTUNE_KERNEL void pack(Reference r) {
    pack_weights(&r, r.p.groups, r.p.stride_b, r.p.ldb, blocks_in_group(&r.p));
}
#endif
#endif

#define HAS_GROUPS
#include "product.h"
