// The references' epilogues against libm, and pooling's on inputs worked by hand.
#include "tests/ops/loaded.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

// Every function, and an operand of every shape.
static const char epilogue[] =
    "epilogue=gelu(acc*d0+bias)-silu(d1)/(2+tanh(d2))+min(max(gelu_tanh(acc),-d3),0.3)*"
    "sigmoid(relu(d3-d2)) d0_shape=scalar d1_shape=m d2_shape=mn d3_shape=nm "
    "bias_dtype=f64 d0_dtype=bf16 d1_dtype=i8 d2_dtype=f8 d3_dtype=f16";

// An output element's offsets in operands of each shape.
typedef struct {
    int64_t m, n, mn, nm;
} Offsets;

static double by_libm(double acc, Offsets at) {
    double x = acc * input("d0", 0) + input("bias", at.n);
    double d1 = input("d1", at.m), d2 = input("d2", at.mn), d3 = input("d3", at.nm);
    double approximate = acc / 2 * (1 + tanh(sqrt(M_2_PI) * (acc + 0.044715 * pow(acc, 3))));
    return x / 2 * erfc(-x * M_SQRT1_2) - d1 / (1 + exp(-d1)) / (2 + tanh(d2)) +
           fmin(fmax(approximate, -d3), 0.3) / (1 + exp(-fmax(d3 - d2, 0)));
}

// The factors are the same with and without the epilogue, so the plain reference gives `acc`.
static void expect_epilogue(const char *plain, int64_t count, Offsets (*offsets_of)(int64_t)) {
    const Buffers *buffers = &load(plain, GFXTUNE_INIT_DECIMAL)->buffers;
    assert_int_equal(buffers->first_expected[buffers->tensor_count], count);
    double *acc = allocate((size_t)count, sizeof *acc);
    memcpy(acc, buffers->expected.memory, (size_t)count * sizeof *acc);
    char *fused = formatted("%s %s", plain, epilogue);
    load(fused, GFXTUNE_INIT_DECIMAL);
    for (int64_t i = 0; i < count; i++)
        expect_reference(i, by_libm(acc[i], offsets_of(i)), 1e-13);
    free(fused);
    free(acc);
}

static Offsets in_gemm(int64_t i) {
    int64_t batch = i / 35, m = i / 7 % 5, n = i % 7;
    return (Offsets){m, n, i, batch * 50 + n * 6 + m};
}

TEST(gemm_operands_follow_the_output_or_are_packed_crosswise) {
    expect_epilogue(
        "gemm m=5 n=7 k=9 layout=rrc dtype=f8 batch=2 ldc=6 stride_c=50 alpha=1.5 beta=2", 70,
        in_gemm);
}

static Offsets in_contraction(int64_t i) {
    int64_t m = i / 20, n = i % 20;
    return (Offsets){m, n, m / 3 * 30 + m % 3 * 70 + n / 5 * 6 + n % 5, n * 6 + m};
}

TEST(contraction_operands_run_over_all_axes) {
    expect_epilogue("contraction m=2x3 n=4x5 k=2x2 out_strides=30x70x6x1 dtype=f64 beta=1", 120,
                    in_contraction);
}

// Two images of 5 pixels and 6 channels.
static Offsets in_image(int64_t image, int64_t pixel, int64_t channel) {
    int64_t m = image * 5 + pixel;
    return (Offsets){m, channel, m * 6 + channel, (image * 6 + channel) * 5 + pixel};
}

static Offsets in_nhwc(int64_t i) {
    return in_image(i / 30, i / 6 % 5, i % 6);
}

static Offsets in_nchw(int64_t i) {
    return in_image(i / 30, i % 5, i / 5 % 6);
}

// Six output channels, each with 3 taps of 2 channels.
static Offsets in_filter(int64_t i) {
    return (Offsets){i / 6, i % 6, i, i % 6 * 6 + i / 6};
}

TEST(convolution_operands_run_over_pixels_and_channels) {
    expect_epilogue("conv n=2 c=4 k=6 groups=2 size=7 filter=3 layout=nchw", 60, in_nchw);
    expect_epilogue("conv n=2 c=6 k=4 groups=2 size=5 filter=3 dtype=f16 direction=bwd_data", 60,
                    in_nhwc);
    expect_epilogue("conv n=2 c=4 k=6 groups=2 size=7 filter=3 dtype=bf16 direction=bwd_weight", 36,
                    in_filter);
}

// Puts `values` in place of a pool's input, and compares its maxima and their indices.
static void expect_maxima(const char *text, const float *values, const double *maxima,
                          const int *indices) {
    Harness *harness = load(text, GFXTUNE_INIT_DECIMAL);
    memcpy(buffers_tensor(&harness->buffers, 0, 0), values, (size_t)field("size") * sizeof *values);
    Error error;
    assert_succeeds(harness_compute_reference(harness, &error), &error);
    const double *expected = (const double *)harness->buffers.expected.memory;
    for (int64_t i = 0, count = field("out_size"); i < count; i++) {
        if (isnan(maxima[i]))
            assert_true(isnan(expected[i]));
        else
            expect_reference(i, maxima[i], 0);
        expect_reference(count + i, indices[i], 0);
    }
}

TEST(a_dilated_window_that_starts_in_the_padding_finds_its_maximum) {
    expect_maxima("pool n=1 c=1 size=9 window=2 pad=1 dilation=2 indices=true layout=nchw",
                  (float[]){1, 9, 2, 8, 3, 7, 4, 6, 5}, (double[]){9, 2, 9, 3, 8, 4, 7, 5, 6},
                  (int[]){1, 2, 1, 4, 3, 6, 5, 8, 7});
}

TEST(a_window_of_only_nan_or_minus_infinity_has_an_index_inside_it) {
    static const char *const texts[] = {
        "pool n=1 c=1 size=4x4 window=3 pad=1 indices=true",
        "pool n=1 c=1 size=4x4 window=3 pad=1 indices=true propagate_nan=true"};
    static const int firsts[] = {0, 0, 1, 2, 0, 0, 1, 2, 4, 4, 5, 6, 8, 8, 9, 10};
    for (int variant = 0; variant < 4; variant++) {
        float values[16];
        double maxima[16];
        for (int i = 0; i < 16; i++) {
            values[i] = variant % 2 ? NAN : -INFINITY;
            maxima[i] = variant == 3 ? NAN : -INFINITY;
        }
        expect_maxima(texts[variant / 2], values, maxima, firsts);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gemm_operands_follow_the_output_or_are_packed_crosswise),
        cmocka_unit_test(contraction_operands_run_over_all_axes),
        cmocka_unit_test(convolution_operands_run_over_pixels_and_channels),
        cmocka_unit_test(a_dilated_window_that_starts_in_the_padding_finds_its_maximum),
        cmocka_unit_test(a_window_of_only_nan_or_minus_infinity_has_an_index_inside_it),
    };
    return cmocka_run_group_tests(tests, open_cpu, close_cpu);
}
