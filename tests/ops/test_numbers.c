// The conversions and activations that references and kernels share, against the formats'
// definitions and libm.
#include "tests/support/unit.h"

#include "base/memory.h"
#include "ops/dtype.h"
#include "tests/ops/formats.h"

#include <float.h>
#include <gfxtune/activations.h>

typedef struct {
    const Format *format;
    int dtype;
    bool fnuz;
} Narrow;

static const Narrow narrows[] = {{&f16_format, GFXTUNE_F16},
                                 {&bf16_format, GFXTUNE_BF16},
                                 {&ocp_format, GFXTUNE_F8},
                                 {&fnuz_format, GFXTUNE_F8, true}};

static double widen(const Narrow *type, int code) {
    uint16_t bits = (uint16_t)code;
    return dtype_value(type->dtype, type->fnuz ? "gfx942" : "gfx950", &bits);
}

static int narrow(const Narrow *type, float value) {
    if (type->dtype == GFXTUNE_F8)
        return gfxtune_f8_from_float(value, type->fnuz);
    return type->dtype == GFXTUNE_F16 ? gfxtune_f16_from_float(value)
                                      : gfxtune_bf16_from_float(value);
}

static void expect_code(const Narrow *type, float size, int code) {
    if (type->dtype == GFXTUNE_F8 && code > type->format->largest)
        code = type->format->largest;
    assert_int_equal(narrow(type, size), code);
    assert_int_equal(narrow(type, -size), type->fnuz && !code ? 0 : code | sign_bit(*type->format));
}

TEST(every_code_has_the_value_that_its_format_defines) {
    for (const Narrow *type = narrows; type < narrows + COUNT_OF(narrows); type++) {
        Format format = *type->format;
        for (int code = 0; code < 2 * sign_bit(format); code++) {
            int past_largest = code % sign_bit(format) - format.largest;
            double value = widen(type, code), defined = decode(format, code);
            if (past_largest == 1 && type->dtype != GFXTUNE_F8)
                assert_true(value == copysign(INFINITY, defined));
            else if (past_largest > 0 || (type->fnuz && code == sign_bit(format)))
                assert_true(isnan(value));
            else
                assert_memory_equal(&value, &defined, sizeof value);
        }
    }
    assert_true(decode(ocp_format, ocp_format.largest) == 448);
    assert_true(decode(fnuz_format, fnuz_format.largest) == 240);
}

// Each code, each tie and the floats on either side of it. The code past the largest is infinity.
TEST(floats_round_to_nearest_even_and_f8_saturates) {
    for (const Narrow *type = narrows; type < narrows + COUNT_OF(narrows); type++) {
        Format format = *type->format;
        for (int code = 0; code <= format.largest; code++) {
            double value = decode(format, code), step = code < format.largest
                                                            ? decode(format, code + 1) - value
                                                            : value - decode(format, code - 1);
            float tie = (float)(value + step / 2);
            expect_code(type, (float)value, code);
            expect_code(type, nextafterf(tie, 0), code);
            expect_code(type, tie, code + code % 2);
            expect_code(type, nextafterf(tie, INFINITY), code + 1);
        }
        expect_code(type, FLT_TRUE_MIN, 0);
        expect_code(type, FLT_MAX, format.largest + 1);
        expect_code(type, INFINITY, format.largest + 1);
        assert_true(isnan(widen(type, narrow(type, NAN))));
        assert_true(isnan(widen(type, narrow(type, gfxtune_bits_float(0xff800001)))));
    }
}

static void expect_integers(double value) {
    assert_int_equal(gfxtune_i8_from_float((float)value),
                     (int)fminf(fmaxf(rintf((float)value), INT8_MIN), INT8_MAX));
    assert_int_equal(gfxtune_i32_from_double(value),
                     (int)fmin(fmax(rint(value), INT32_MIN), INT32_MAX));
}

TEST(integers_round_to_nearest_even_and_saturate) {
    static const double centres[] = {0, 0x1p24, -0x1p24, 0x1p31, -0x1p31, 0x1p32, 1e30, -INFINITY};
    for (size_t i = 0; i < COUNT_OF(centres); i++) {
        for (int halves = -600; halves <= 600; halves++) {
            double value = centres[i] + halves / 2.0;
            expect_integers(value);
            expect_integers(nextafter(value, INFINITY));
            expect_integers(nextafter(value, -INFINITY));
            expect_integers(nextafterf((float)value, INFINITY));
            expect_integers(nextafterf((float)value, -INFINITY));
        }
    }
    assert_int_equal(gfxtune_i8_from_float(NAN), 0);
    assert_int_equal(gfxtune_i32_from_double(NAN), 0);
}

// `scale` is as in kernels/reference/bounded.h, which allows 32 roundings of it. Kernel and
// reference may each use half.
static void expect_close(const char *name, float x, float single, double twice, long double exact,
                         double scale) {
    bool close = fabsl(single - exact) <= 16 * 0x1p-24 * scale &&
                 fabsl(twice - exact) <= 16 * 0x1p-53 * scale;
    if (!close)
        print_error("%s(%a) is %a and %a, not %La\n", name, x, single, twice, exact);
    assert_true(close);
}

static void expect_activations(float x) {
#define EXPECT(name, exact, scale)                                                                 \
    expect_close(#name, x, gfxtune_##name##_float(x), gfxtune_##name##_double(x), exact, scale)
    long double wide = x, inner = sqrtl(2 / acosl(-1)) * (wide + 0.044715L * wide * wide * wide);
    EXPECT(sigmoid, 1 / (1 + expl(-wide)), 1);
    EXPECT(tanh, tanhl(wide), 1);
    EXPECT(silu, wide / (1 + expl(-wide)), fabsf(x));
    EXPECT(gelu, wide * erfcl(-wide / sqrtl(2)) / 2, fabsf(x));
    EXPECT(gelu_tanh, wide * (1 + tanhl(inner)) / 2, fabsf(x));
}

TEST(activations_agree_with_libm_in_float_and_double) {
    for (int i = -20000; i <= 20000; i++) {
        expect_activations((float)i * 0.00061F);
        expect_activations(copysignf(exp2f(fabsf((float)i) * 0.011F - 100), (float)i));
    }
}

TEST(activations_keep_a_nan) {
    assert_true(isnan(gfxtune_gelu_float(NAN)) && isnan(gfxtune_gelu_double(NAN)));
    assert_true(isnan(gfxtune_tanh_float(NAN)) && isnan(gfxtune_tanh_double(NAN)));
    assert_true(isnan(gfxtune_sigmoid_float(NAN)) && isnan(gfxtune_sigmoid_double(NAN)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_code_has_the_value_that_its_format_defines),
        cmocka_unit_test(floats_round_to_nearest_even_and_f8_saturates),
        cmocka_unit_test(integers_round_to_nearest_even_and_saturate),
        cmocka_unit_test(activations_agree_with_libm_in_float_and_double),
        cmocka_unit_test(activations_keep_a_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
