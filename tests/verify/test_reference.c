// The reference that judges every instance, itself judged by OpenBLAS on the same buffers.
#include "tests/support/unit.h"

#ifndef HAVE_OPENBLAS
int main(void) {
    print_message("SKIPPED: OpenBLAS was not installed when cmake ran\n");
    return 77;
}
#else

#include "backend/devices.h"
#include "base/memory.h"
#include "harness/harness.h"
#include "ops/dtype.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>

enum { A, B, C };

static Device device;
static Toolchain toolchain;
static Checker checker;
static Error error;

static int open_cpu(void **state) {
    (void)state;
    return !(device_describe("cpu", 0, &device, &error) &&
             toolchain_open(&toolchain, &device, NULL, &error) &&
             checker_open(&checker, backend_load("cpu", &error), &device, &toolchain, &error));
}

static int close_cpu(void **state) {
    (void)state;
    checker_close(&checker);
    toolchain_close(&toolchain);
    return 0;
}

// Decoded from the formats' definitions, so that the kernels' conversions are checked too.
static double element_at(const char *data, int dtype, int64_t index) {
    if (dtype == GFXTUNE_F32)
        return ((const float *)data)[index];
    int bits = ((const uint16_t *)data)[index], fraction_bits = dtype == GFXTUNE_F16 ? 10 : 7;
    int exponent = (bits & 0x7fff) >> fraction_bits, bias = (1 << (14 - fraction_bits)) - 1;
    double fraction = ldexp(bits & ((1 << fraction_bits) - 1), -fraction_bits);
    return (bits >> 15 ? -1 : 1) * ldexp(1 + fraction, exponent - bias);
}

// A tensor's memory as doubles, padding included. Zeros for a C that is not read.
static double *widened(const Buffers *buffers, int index) {
    const Tensor *tensor = &buffers->tensors[index];
    int64_t span = view_span(&tensor->view);
    double *values = allocate((size_t)span, sizeof *values);
    for (int64_t i = 0; tensor->role != TENSOR_UNUSED && i < span; i++)
        values[i] = element_at(buffers_tensor(buffers, 0, index), tensor->dtype, i);
    return values;
}

static double largest_difference(const Harness *harness, const char *layout) {
    const Problem *problem = &harness->problem;
#define FIELD(name) ((int)problem_integer(problem, name))
    double *a = widened(&harness->buffers, A), *b = widened(&harness->buffers, B);
    double *c = widened(&harness->buffers, C), largest = 0;
    const double *expected = (const double *)harness->buffers.expected.memory;
    for (int64_t batch = 0; batch < FIELD("batch"); batch++) {
        double *out = c + batch * FIELD("stride_c");
        cblas_dgemm(layout[C] == 'r' ? CblasRowMajor : CblasColMajor,
                    layout[A] == layout[C] ? CblasNoTrans : CblasTrans,
                    layout[B] == layout[C] ? CblasNoTrans : CblasTrans, FIELD("m"), FIELD("n"),
                    FIELD("k"), problem_value(problem, "alpha").real, a + batch * FIELD("stride_a"),
                    FIELD("lda"), b + batch * FIELD("stride_b"), FIELD("ldb"),
                    problem_value(problem, "beta").real, out, FIELD("ldc"));
        int64_t rows = FIELD("m"), columns = FIELD("n"), ldc = FIELD("ldc");
        for (int64_t i = 0; i < rows; i++) {
            for (int64_t j = 0; j < columns; j++) {
                double theirs = out[layout[C] == 'r' ? i * ldc + j : j * ldc + i];
                double difference = fabs(*expected++ - theirs);
                largest = isnan(difference) ? INFINITY : fmax(largest, difference);
            }
        }
    }
    free(a);
    free(b);
    free(c);
    return largest;
}

static void expect_agreement(const char *layout, const char *types, const char *shape,
                             gfxtune_init init) {
    char *text = formatted("gemm layout=%s %s %s", layout, types, shape);
    Problem problem;
    Harness harness;
    Conditions conditions = {.init = init, .seed = 7, .launches = 1, .verify = true};
    assert_succeeds(problem_parse(&problem, text, &error), &error);
    assert_succeeds(harness_open(&harness, &checker, &problem, &error), &error);
    assert_succeeds(harness_load(&harness, &conditions, &error), &error);
    double difference = largest_difference(&harness, layout);
    // Sums in f32 would be a million times further off.
    bool agrees = difference <= (init == GFXTUNE_INIT_DECIMAL ? 1e-12 : 0);
    if (!agrees)
        print_error("%s is off by %g\n", text, difference);
    assert_true(agrees);
    harness_close(&harness);
    free(text);
}

TEST(decimals_agree_in_every_layout_and_type) {
    static const char *const layouts[] = {"rrr", "rrc", "rcr", "rcc", "crr", "crc", "ccr", "ccc"};
    static const char *const types[] = {"dtype=f16", "dtype=bf16", "dtype=f16 out=f32",
                                        "dtype=bf16 out=f32", "dtype=f32"};
    static const char *const shapes[] = {
        "m=1 n=1 k=1",
        "m=131 n=259 k=301",
        "m=37 n=5 k=19 lda=41 ldb=23 ldc=43 alpha=-1.2 beta=0.3",
        "m=7 n=9 k=11 batch=3 stride_a=0 stride_b=200 stride_c=101 beta=1",
        "m=7 n=9 k=11 batch=3 lda=40 stride_a=13 ldb=40 stride_b=12 ldc=40 stride_c=10 beta=-2",
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        for (size_t j = 0; j < COUNT_OF(shapes); j++)
            expect_agreement(layouts[i], types[i % COUNT_OF(types)], shapes[j],
                             GFXTUNE_INIT_DECIMAL);
}

// The reference is rounded to the output's type and OpenBLAS is not, so nothing was rounded away.
TEST(integers_are_exact_in_every_type_at_the_longest_k) {
    static const char *const types[] = {"dtype=f32", "dtype=f16", "dtype=bf16"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        expect_agreement("rcr", types[i], "m=5 n=7 k=57344 beta=1", GFXTUNE_INIT_INTEGER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_agree_in_every_layout_and_type),
        cmocka_unit_test(integers_are_exact_in_every_type_at_the_longest_k),
    };
    return cmocka_run_group_tests(tests, open_cpu, close_cpu);
}
#endif
