// Problems that cannot exist, and text that is no epilogue.
#include "tests/support/unit.h"

#include "base/memory.h"
#include "ops/call.h"
#include "tests/ops/draw.h"

#include <stdlib.h>

#define GEMM "gemm m=8 n=8 k=8 "
#define CONV "conv n=1 c=8 k=8 size=8x8 "
#define POOL "pool n=1 c=8 size=8x8 "
#define CONTRACTION "contraction m=2x3 n=4x5 k=6x7 "

static Problem problem;
static Error error;

static void expect_refusal(const char *text, const char *start) {
    assert_refused(problem_parse(&problem, text, &error), &error, start);
    assert_true(starts_with(error.text, start));
}

TEST(an_impossible_problem_is_refused_with_its_field) {
    static const char *const cases[][2] = {
        {CONV, "filter: missing"},
        {CONV "filter=9", "filter: spans 9 on axis 0, more than the padded input's 8"},
        {CONV "filter=3 dilation=1x5 pad=1", "filter: spans 11 on axis 1"},
        {CONV "filter=3x3x3", "filter: has 3 axes, and this problem needs 2"},
        {CONV "filter=3 groups=3", "groups: 3 does not divide c = 8"},
        {"conv n=1 c=8 k=6 size=8 filter=3 groups=4", "groups: 4 does not divide k = 6"},
        {CONV "filter=3 stride=1x0", "stride: 0 is too small"},
        {CONV "filter=3 pad=-1", "pad: -1 is too small"},
        {CONV "filter=3 pad=1x", "pad: '' is not a whole"},
        {CONV "filter=3 direction=back", "direction: "},
        {"conv n=1 c=1 k=1 size=2x2x2x2 filter=1", "size: '2x2x2x2' has more than 3 axes"},
        {POOL "window=11 pad=1", "window: spans 11"},
        {POOL "window=2 pad=2 pad_end=0", "pad: leaves a window on axis 0 with only padding"},
        {POOL "window=2 pad_end=0x2", "pad_end: leaves a window on axis 1 with only padding"},
        {POOL "window=2 mode=avg indices=true", "indices: only mode=max"},
        {POOL "window=2 dtype=f16 indices=true align=2", "align: is less than an element of ind"},
        {CONTRACTION "out_strides=60x20x4x1", "out_strides: the output's elements would overlap"},
        {CONTRACTION "out_strides=0x20x5x1", "out_strides: the output's elements would overlap"},
        {CONTRACTION "a_strides=7x1", "a_strides: has 2 axes, and this problem needs 4"},
        {GEMM "dtype=i32", "dtype: "},
        {GEMM "dtype=f16 out=i32", "out: must be f32 or the same as dtype"},
        {GEMM "dtype=f8 out=i8", "out: must be f8, f16, bf16 or f32"},
        {GEMM "dtype=i8 alpha=0.5", "alpha: must be a whole i32"},
        {GEMM "a_block=128", "a_block: '128' must be two numbers, such as 1x128, or none"},
        {GEMM "b_block=0x128", "b_block: 0 is too small"},
        {GEMM "dtype=f64 b_block=1x4", "b_block: f64 has no block scales"},
        {GEMM "b_scale_dtype=e8m0", "b_scale_dtype: means nothing without b_block"},
        {GEMM "a_scale_layout=km", "a_scale_layout: means nothing without a_block"},
        {GEMM "dtype=f16 b_dtype=bf16", "b_dtype: must be as dtype, or of 8 bits or fewer"},
        {GEMM "dtype=i8 b_dtype=f4", "b_dtype: must be i8 or i4"},
        {GEMM "dtype=i4", "dtype: "},
        {GEMM "b_dtype=f4 b_block=1x4 zero_points=true", "zero_points: only an integer B"},
        {GEMM "b_dtype=i4 zero_points=true", "zero_points: they need b_block"},
        {GEMM "dtype=i8 b_block=1x4", "out: scaled sums are not whole numbers"},
        {GEMM "b_dtype=i4 layout=rrr", "layout: 4-bit elements lie along k, so B"},
        {GEMM "dtype=f4 layout=ccr", "layout: 4-bit elements lie along k, so A"},
        {GEMM "b_dtype=i4 ldb=9", "ldb: must be even"},
        {GEMM "dtype=f8 b_packing=aiter", "b_packing: aiter's shuffle needs n to be a multiple"},
        {GEMM "layout=rrr b_packing=gfxtune", "b_packing: only a column-major B"},
        {CONV "filter=3 dtype=f4", "dtype: "},
        {GEMM "beta=1e39", "beta: is outside the range of f32"},
        {GEMM "epilogue=acc+d0 d1_shape=m", "d1_shape: the epilogue does not use d1"},
        {GEMM "epilogue=acc+d0 d0_shape=k", "d0_shape: "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(cases[i][0], cases[i][1]);
}

TEST(sizes_that_overflow_are_refused_with_their_field) {
    static const char *const cases[][2] = {
        {"gemm m=4294967296 n=4294967296 k=4294967296", "stride_a: the sizes are too large"},
        {"gemm m=4194304 n=4194304 k=4194304", "m: batch * m * n * k is larger"},
        {"conv n=4294967296 c=1 k=1 size=1 filter=1", "n: too large"},
        {"conv n=1 c=1 k=4294967296 size=1 filter=1", "k: too large"},
        {"conv n=1 c=1 k=1 size=65536x65536 filter=1", "size: too large"},
        {CONV "filter=1 pad=100000", "pad: too large"},
        {CONV "filter=1 stride=4294967297", "stride: too large"},
        {"pool n=1 c=1 size=268435456x268435456x268435456 window=1", "size: too large"},
        {"contraction m=65536x65536 n=1 k=1", "m: too large"},
        {CONTRACTION "b_strides=9007199254740992", "b_strides: b would be larger than any memory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(cases[i][0], cases[i][1]);
}

TEST(text_outside_the_grammar_is_refused_with_its_position) {
    static const char *const cases[][2] = {
        {"", "at position 1: expected a number"},
        {"acc +", "at position 6: expected a number, a name or '(' at the end"},
        {"(acc", "at position 5: expected ')'"},
        {"acc)", "at position 4: expected an operator"},
        {"acc bias", "at position 5: expected an operator"},
        {"acc + d4", "at position 7: "},
        {"acc * m", "at position 7: "},
        {"1 + exp(acc)", "at position 5: "},
        {"ceil_div(acc, 2)", "at position 1: "},
        {"max(acc)", "at position 8: expected ','"},
        {"relu(acc, 6)", "at position 9: expected ')'"},
        {"acc % 2", "at position 5: expected an operator"},
        {"acc > 0 ? acc : 0", "at position 5: expected an operator"},
        {"acc; return", "at position 4: expected an operator"},
        {"acc /* */", "at position 6: expected a number"},
        {"acc\n#include <x>", "at position 5: expected an operator"},
        {"acc * 0x10", "at position 7: '0x10' is not"},
        {"acc * 1.5f", "at position 7: '1.5f' is not"},
        {"acc \xc3\x97 2", "at position 5: expected an operator"},
        {"bias + d0", "it must use acc"},
        {"acc * 1e39", "it holds a number outside the range of f32"},
        {"----------------------------------------acc", "nested more than 64 deep"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = formatted(GEMM "epilogue=%s", cases[i][0]);
        char *message = formatted("epilogue: %s", cases[i][1]);
        expect_refusal(text, message);
        free(message);
        free(text);
    }
}

static bool every_window_meets_the_input(int size, int window, int stride, int dilation, int pad,
                                         int pad_end) {
    int last_start = size + pad_end - (window - 1) * dilation - 1;
    bool all = last_start >= -pad;
    for (int start = -pad; start <= last_start; start += stride) {
        bool meets = false;
        for (int tap = 0; tap < window; tap++)
            meets |= start + tap * dilation >= 0 && start + tap * dilation < size;
        all &= meets;
    }
    return all;
}

TEST(a_pool_is_refused_just_when_a_window_holds_only_padding) {
    int accepted = 0;
    for (int i = 0; i < 5000; i++) {
        int size = (int)draw(1, 5), window = (int)draw(1, 6), stride = (int)draw(1, 7);
        int dilation = (int)draw(1, 7), pad = (int)draw(0, 20), pad_end = (int)draw(0, 20);
        char *text = formatted("pool n=1 c=1 size=%d window=%d stride=%d dilation=%d pad=%d "
                               "pad_end=%d",
                               size, window, stride, dilation, pad, pad_end);
        bool exists = every_window_meets_the_input(size, window, stride, dilation, pad, pad_end);
        assert_string_equal(problem_parse(&problem, text, &error) == exists ? "" : text, "");
        accepted += exists;
        free(text);
    }
    assert_in_range(accepted, 200, 4800);
}

static int64_t draw_extreme(void) {
    return draw(0, 3) ? draw(1, 3) : (INT64_C(1) << draw(1, 53)) - draw(0, 1);
}

static void draw_extreme_problem(const Op *op, Text *text) {
    int axes = (int)draw(1, 3);
    text_add(text, op->name);
    for (const Field *field = op->fields; field->name; field++) {
        bool is_size = field->kind == FIELD_INTEGER || field->kind == FIELD_AXES;
        int64_t values[] = {draw_extreme(), draw_extreme(), draw_extreme()};
        if (field->is_block && draw(0, 5) == 0)
            add_axes(text, field->name, values, 2);
        else if (is_size && !field->is_block && !equal(field->name, "align") &&
                 (!field->fallback || draw(0, 2) == 0))
            add_axes(text, field->name, values,
                     field->kind == FIELD_AXES && !field->fallback ? axes : 1);
    }
}

// Whatever is accepted must have every size that kernels and descriptors go on to ask for.
static void expect_usable(void) {
    for (const Definition *each = problem.op->table->definitions; each->name; each++)
        assert_true(problem_integer(&problem, each->name) >= 0);
    Tensor tensors[MAX_TENSORS];
    for (int i = 0, count = problem_tensors(&problem, tensors); i < count; i++)
        assert_true(view_span(&tensors[i].view) > 0 && view_count(&tensors[i].view) > 0);
    assert_true(problem_flops(&problem) > 0 && problem_bytes(&problem) > 0);
    char *text = problem_text(&problem);
    Problem again;
    assert_succeeds(problem_parse(&again, text, &error), &error);
    char *same = problem_text(&again);
    assert_string_equal(same, text);
    free(same);
    free(text);
}

TEST(extreme_sizes_are_usable_or_refused_with_a_field) {
    for (size_t i = 0; op_at(i); i++) {
        int accepted = 0;
        for (int round = 0; round < 3000; round++) {
            Text text = {0};
            draw_extreme_problem(op_at(i), &text);
            if (problem_parse(&problem, text.data, &error)) {
                expect_usable();
                accepted++;
            } else {
                assert_true(starts_with(error.text, op_at(i)->fields[problem.refused_field].name));
            }
            text_free(&text);
        }
        assert_true(accepted > 50);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_impossible_problem_is_refused_with_its_field),
        cmocka_unit_test(sizes_that_overflow_are_refused_with_their_field),
        cmocka_unit_test(text_outside_the_grammar_is_refused_with_its_position),
        cmocka_unit_test(a_pool_is_refused_just_when_a_window_holds_only_padding),
        cmocka_unit_test(extreme_sizes_are_usable_or_refused_with_a_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
