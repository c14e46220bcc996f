// The references of contraction, and of GEMM in f64, i8 and f8, against OpenBLAS on packed copies.
#include "tests/ops/loaded.h"

#ifndef HAVE_OPENBLAS
int main(void) {
    print_message("SKIPPED: OpenBLAS was not installed when cmake ran\n");
    return 77;
}
#else

#include "base/memory.h"
#include "tests/ops/draw.h"

#include <cblas.h>
#include <stdlib.h>

enum { CASES = 12 };

static double *packed(const char *tensor, const gfxtune_view *view, int64_t start) {
    double *values = allocate((size_t)view_count(view), sizeof *values);
    for (int64_t i = 0; i < view_count(view); i++)
        values[i] = input(tensor, start + view_offset(view, i));
    return values;
}

// The views are A[m, k], B[n, k] and C[m, n], each from its place in `starts`.
static void expect_product(const Harness *harness, const gfxtune_view *views, const int64_t *starts,
                           int64_t first) {
    int m = (int)field("m"), n = (int)field("n"), k = (int)field("k");
    double beta = problem_value(&harness->problem, "beta").real;
    double *a = packed("a", &views[0], starts[0]), *b = packed("b", &views[1], starts[1]);
    double *c = beta != 0 ? packed("c", &views[2], starts[2]) : allocate((size_t)m * n, sizeof *c);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, k,
                problem_value(&harness->problem, "alpha").real, a, k, b, k, beta, c, n);
    for (int i = 0; i < m * n; i++)
        expect_reference(first + i, c[i], field("dtype") == GFXTUNE_I8 ? 0 : 2e-15 * k);
    free(a);
    free(b);
    free(c);
}

static void check_gemm(const char *layout, const char *types) {
    int64_t m = draw(1, 140), n = draw(1, 40), k = draw(1, 140), batch = draw(1, 3);
    int64_t extents[3][2] = {{m, k}, {n, k}, {m, n}}, strides[3];
    bool along_second[] = {layout[0] == 'r', layout[1] == 'c', layout[2] == 'r'};
    gfxtune_view views[3];
    Text text = {0};
    text_printf(&text, "gemm m=%d n=%d k=%d batch=%d layout=%s %s", (int)m, (int)n, (int)k,
                (int)batch, layout, types);
    text_printf(&text, " alpha=%d beta=%d", (int)draw(1, 3), (int)-draw(0, 2));
    for (int i = 0; i < 3; i++) {
        int64_t leading = extents[i][along_second[i]] + draw(0, 2);
        strides[i] = leading * extents[i][!along_second[i]] * draw(i == 2, 2);
        views[i] = (gfxtune_view){2, {extents[i][0], extents[i][1]}, {1, 1}};
        views[i].strides[!along_second[i]] = leading;
        text_printf(&text, " ld%c=%d stride_%c=%d", 'a' + i, (int)leading, 'a' + i,
                    (int)strides[i]);
    }
    const Harness *harness = load(text.data, GFXTUNE_INIT_DECIMAL);
    for (int64_t i = 0; i < batch; i++)
        expect_product(harness, views, (int64_t[]){i * strides[0], i * strides[1], i * strides[2]},
                       i * m * n);
    text_free(&text);
}

TEST(gemm_agrees_in_f64_i8_and_f8) {
    for (int i = 0; i < CASES; i++)
        check_gemm("crr", "dtype=f64");
    for (int i = 0; i < CASES; i++)
        check_gemm("rcr", "dtype=i8");
    for (int i = 0; i < CASES; i++)
        check_gemm("rrc", "dtype=f8");
}

// The axes lie in a random order in memory, with gaps, but for the two that are compiled in: of
// the two sides' last axes, `fast` is the faster.
static gfxtune_view draw_view(const gfxtune_view *first, const gfxtune_view *second, int fast) {
    gfxtune_view view = *first;
    for (int axis = 0; axis < second->rank; axis++)
        view_add_axis(&view, second->extents[axis], 0);
    int64_t lasts[] = {first->rank - 1, view.rank - 1}, stride = draw(1, 2);
    for (int64_t left = view.rank; left > 0;) {
        int64_t axis = draw(0, view.rank - 1);
        if (view.strides[axis] || (axis == lasts[!fast] && !view.strides[lasts[fast]]))
            continue;
        view.strides[axis] = stride;
        stride = stride * view.extents[axis] + draw(1, 2);
        left--;
    }
    return view;
}

// `axes` gives their number in m, n and k.
static void check_contraction(const char *axes, int fast, const char *types) {
    static const char *const names[] = {"m", "n", "k"};
    static const char *const strides[] = {"a_strides", "b_strides", "c_strides", "out_strides"};
    static const int sides[4][2] = {{0, 2}, {1, 2}, {0, 1}, {0, 1}};
    gfxtune_view modes[3] = {{0}}, views[4];
    Text text = {0};
    text_printf(&text, "contraction %s alpha=-3 beta=%d", types, (int)draw(0, 2));
    for (int i = 0; i < 3; i++) {
        for (int axis = 0, count = axes[i] - '0'; axis < count; axis++)
            view_add_axis(&modes[i], draw(1, count > 2 ? 4 : 13), 0);
        add_axes(&text, names[i], modes[i].extents, (int)modes[i].rank);
    }
    for (int i = 0; i < 4; i++) {
        views[i] = draw_view(&modes[sides[i][0]], &modes[sides[i][1]], i == 1 ? !fast : fast);
        if (i < 3 && draw(0, 3) == 0 && modes[sides[i][0]].rank > 1)
            views[i].strides[0] = 0;
        add_axes(&text, strides[i], views[i].strides, (int)views[i].rank);
    }
    expect_product(load(text.data, GFXTUNE_INIT_DECIMAL), views, (int64_t[3]){0}, 0);
    text_free(&text);
}

TEST(contraction_agrees_with_any_strides) {
    for (int i = 0; i < CASES; i++)
        check_contraction("222", 1, "dtype=f64");
    for (int i = 0; i < CASES; i++)
        check_contraction("413", 0, "dtype=bf16");
    for (int i = 0; i < CASES; i++)
        check_contraction("134", 1, "dtype=f16 out=f32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemm_agrees_in_f64_i8_and_f8),
        cmocka_unit_test(contraction_agrees_with_any_strides),
    };
    return cmocka_run_group_tests(tests, open_cpu, close_cpu);
}
#endif
