// A plain GEMM with one deliberate fault, which the file that includes this one names as FAULT.
#include <gfxtune/kernel.h>

#include <time.h>

enum {
    CORRECT,
    CORRECT_BUT_SLOW,
    CORRECT_BACKWARDS,
    CORRECT_IN_WORKSPACE,
    DROPS_LAST_K,
    DROPS_ONE_TERM_OF_ONE_ELEMENT,
    IGNORES_ALPHA,
    LOSES_ALPHA_AFTER_FIRST_TILE,
    IGNORES_LDA,
    IGNORES_LDC,
    IGNORES_STRIDE_B,
    WRAPS_OFFSETS,
    ASSUMES_ALIGNMENT,
    SKIPS_CORNER,
    WRITES_NOTHING,
    WRITES_PAST_END,
    WRITES_BEFORE_START,
    WRITES_PADDING,
    WRITES_INPUT,
    READS_OLD_OUTPUT,
    CLEARS_OUTPUT_BEFORE_READING_C,
    TRUSTS_WORKSPACE,
    OVERRUNS_WORKSPACE,
    SUMS_IN_HALF,
    ROUNDS_TO_TF32,
    TRUNCATES_OUTPUT,
    GOES_WRONG_LATER,
};

#ifndef OFFSET_BITS
#define OFFSET_BITS 32
#endif

static int fault = FAULT;

typedef struct {
    int64_t batch, row, column;
} Element;

static int64_t place(bool row_major, int64_t leading, int64_t row, int64_t column) {
    return row_major ? row * leading + column : column * leading + row;
}

static int64_t wrapped(int64_t offset) {
    return fault == WRAPS_OFFSETS ? offset % (INT64_C(1) << OFFSET_BITS) : offset;
}

static float factor(const gfxtune_in *data, int64_t offset) {
    float value = gfxtune_read_in(data, wrapped(offset));
    if (fault == ROUNDS_TO_TF32)
        return gfxtune_bits_float((gfxtune_float_bits(value) + 0x1000) & ~0x1fffU);
    return value;
}

static float term(const gfxtune_gemm_args *p, Element e, int64_t k) {
    return factor(p->a, e.batch * p->stride_a + place(GFXTUNE_A_ROW_MAJOR, p->lda, e.row, k)) *
           factor(p->b, e.batch * p->stride_b + place(GFXTUNE_B_ROW_MAJOR, p->ldb, k, e.column));
}

static float sum_of(const gfxtune_gemm_args *p, Element e) {
    bool drops = fault == DROPS_LAST_K ||
                 (fault == DROPS_ONE_TERM_OF_ONE_ELEMENT && e.row == 5 && e.column == 7);
    int64_t depth = p->k - drops;
    float sum = 0;
    if (fault == SUMS_IN_HALF) {
        for (int64_t k = 0; k < depth; k++)
            sum = gfxtune_f16_to_float(gfxtune_f16_from_float(sum + term(p, e, k)));
    } else if (fault == CORRECT_BACKWARDS) {
        for (int64_t k = depth - 1; k >= 0; k--)
            sum += term(p, e, k);
    } else {
#pragma omp simd reduction(+ : sum)
        for (int64_t k = 0; k < depth; k++)
            sum += term(p, e, k);
    }
    return sum;
}

static float through_workspace(const gfxtune_gemm_args *p, Element e, float sum) {
    float *sums = p->workspace;
    int64_t index = e.row * p->n + e.column + (fault == OVERRUNS_WORKSPACE);
    if (fault == CORRECT_IN_WORKSPACE || fault == OVERRUNS_WORKSPACE)
        sums[index] = sum;
    return fault == CORRECT_IN_WORKSPACE || fault == TRUSTS_WORKSPACE ? sums[index] : sum;
}

static int64_t output_offset(const gfxtune_gemm_args *p, Element e) {
    return wrapped(e.batch * p->stride_c + place(GFXTUNE_OUT_ROW_MAJOR, p->ldc, e.row, e.column));
}

static void compute(const gfxtune_gemm_args *p, Element e) {
    int64_t offset = output_offset(p, e);
    bool loses_alpha = fault == IGNORES_ALPHA ||
                       (fault == LOSES_ALPHA_AFTER_FIRST_TILE && (e.row >= 128 || e.column >= 128));
    float alpha = loses_alpha && p->beta != 0 ? 1 : (float)p->alpha;
    float value = alpha * through_workspace(p, e, sum_of(p, e));
    if (fault == CLEARS_OUTPUT_BEFORE_READING_C)
        gfxtune_write_out(p->out, offset, 0);
    if (p->beta != 0 || fault == READS_OLD_OUTPUT)
        value += (float)p->beta * gfxtune_read_out(p->c, offset);
    if (fault == TRUNCATES_OUTPUT)
        value = gfxtune_bits_float(gfxtune_float_bits(value) & 0xffff0000);
    if (fault != SKIPS_CORNER || e.row < p->m - 1 || e.column < p->n - 1)
        gfxtune_write_out(p->out, offset, value);
}

static void misread_arguments(gfxtune_gemm_args *p) {
    static int launches;
    if (fault == IGNORES_LDA)
        p->lda = GFXTUNE_A_ROW_MAJOR ? p->k : p->m;
    if (fault == IGNORES_LDC)
        p->ldc = GFXTUNE_OUT_ROW_MAJOR ? p->n : p->m;
    if (fault == IGNORES_STRIDE_B)
        p->stride_b = p->k * p->n;
    if (fault == ASSUMES_ALIGNMENT)
        p->a = (const gfxtune_in *)((const char *)p->a - (uintptr_t)p->a % 32);
    if (fault == WRITES_NOTHING || (fault == GOES_WRONG_LATER && ++launches > 2))
        p->batch = 0;
}

static void trespass(const gfxtune_gemm_args *p) {
    int64_t last = output_offset(p, (Element){p->batch - 1, p->m - 1, p->n - 1});
    if (fault == WRITES_PAST_END)
        gfxtune_write_out(p->out, last + 1, 0);
    if (fault == WRITES_BEFORE_START)
        gfxtune_write_out(p->out, -1, 0);
    if (fault == WRITES_PADDING)
        gfxtune_write_out(p->out, p->ldc - 1, 0);
    if (fault == WRITES_INPUT)
        *(gfxtune_in *)p->b = 0;
}

GFXTUNE_KERNEL void kernel(gfxtune_gemm_args p) {
    if (fault == CORRECT_BUT_SLOW)
        nanosleep(&(struct timespec){.tv_nsec = 60000000}, NULL);
    misread_arguments(&p);
    for (int64_t batch = 0; batch < p.batch; batch++)
        for (int64_t column = 0; column < p.n; column++)
            for (int64_t row = 0; row < p.m; row++)
                compute(&p, (Element){batch, row, column});
    trespass(&p);
}
