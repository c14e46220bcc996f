// Quoting, numbers, suggestions and digests.
#include "tests/support/unit.h"

#include "base/digest.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/quote.h"
#include "base/random.h"
#include "base/suggest.h"

#include <math.h>

static Error error;

static void expect_quoted(void (*quote)(Text *, const char *), const char *string,
                          const char *expected) {
    Text out = {0};
    quote(&out, string);
    assert_string_equal(text_string(&out), expected);
    text_free(&out);
}

TEST(json_stays_valid_whatever_the_bytes) {
    expect_quoted(quote_json, "", "\"\"");
    expect_quoted(quote_json, "a\"b\\c\n\x7f", "\"a\\\"b\\\\c\\u000a\\u007f\"");
    expect_quoted(quote_json, "é€😀", "\"é€😀\"");
    expect_quoted(quote_json, "\xe2\x80\xa8", "\"\\u2028\"");
    expect_quoted(quote_json, "cut \xe2\x82", "\"cut \\ufffd\\ufffd\"");
    expect_quoted(quote_json, "overlong \xc0\xa2", "\"overlong \\ufffd\\ufffd\"");
    expect_quoted(quote_json, "surrogate \xed\xa0\x80", "\"surrogate \\ufffd\\ufffd\\ufffd\"");
}

TEST(c_strings_end_no_string_or_comment_and_hold_no_trigraph) {
    expect_quoted(quote_c, "\"\\\n1", "\"\\042\\134\\0121\"");
    expect_quoted(quote_c, "*/ ?\?/ é", "\"\\052/ \\077\\077/ \\303\\251\"");
}

TEST(csv_cells_stay_one_cell_and_are_no_formula) {
    expect_quoted(quote_csv, "gemm m=1", "gemm m=1");
    expect_quoted(quote_csv, "a,\"b\"\nc", "\"a,\"\"b\"\"\nc\"");
    expect_quoted(quote_csv, " =1+1", "' =1+1");
    expect_quoted(quote_csv, "@SUM(1,2)", "\"'@SUM(1,2)\"");
}

static void quote_one_line(Text *out, const char *string) {
    quote_terminal(out, string, false);
}

TEST(a_terminal_is_sent_no_control_character) {
    expect_quoted(quote_one_line, "\033[2Jé\r\n\xc2\x9b\x9b", " [2Jé   ?");
}

TEST(integers_are_decimal_whole_and_in_range) {
    int64_t value = 0;
    assert_true(parse_integer("010", 0, 99, &value, &error) && value == 10);
    assert_true(parse_integer("4096.0", 0, 4096, &value, &error) && value == 4096);
    assert_true(parse_integer("-3", -3, 0, &value, &error) && value == -3);
    static const char *const others[] = {"",      " 1",    "1 ",  "0x10", "1e3",
                                         "4.000", "4,096", "1.5", "-"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_refused(parse_integer(others[i], 0, INT64_MAX, &value, &error), &error,
                       "not a whole");
    assert_refused(parse_integer("0", 1, 9, &value, &error), &error, "the least is 1");
    assert_refused(parse_integer("10", 1, 9, &value, &error), &error, "the most is 9");
    assert_refused(parse_integer("9223372036854775808", 0, INT64_MAX, &value, &error), &error,
                   "too large");
    assert_refused(parse_integer("-9223372036854775809", INT64_MIN, 0, &value, &error), &error,
                   "too small");
}

TEST(reals_are_decimal_and_finite) {
    double value = 0;
    assert_true(parse_real("-1.5e2", &value, &error) && value == -150);
    assert_true(parse_real("-0", &value, &error) && !signbit(value));
    static const char *const others[] = {"", "nan", "inf", "0x1p3", "1,5", "1e999", "1e", " 1"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_refused(parse_real(others[i], &value, &error), &error, "not a finite");
    assert_refused(parse_real("1e-999", &value, &error), &error, "too close to 0");
}

TEST(reals_print_short_and_read_back_exactly) {
    Text text = {0};
    text_add_real(&text, 1.2);
    text_add_real(&text, -1000000);
    assert_string_equal(text.data, "1.2-1000000");
    for (uint64_t seed = 1, i = 0; i < 500; i++) {
        double value = ldexp((double)random_next(&seed), (int)i * 4 - 1100), again = 0;
        text_clear(&text);
        text_add_real(&text, value);
        assert_true(parse_real(text.data, &again, &error) && again == value);
    }
    text_free(&text);
}

TEST(the_nearest_word_is_suggested) {
    static const char *const words[] = {"lda", "layout", "batch", "beta", "m", NULL};
    static const char *const cases[][2] = {
        {"layuot", "mean 'layout'"}, {"M", "mean 'm'"},      {"batches", "mean 'batch'"},
        {"bet", "mean 'beta'"},      {"", "(one of lda, l"},
    };
    assert_int_equal(choose_word("beta", words, "field", &error), 3);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(choose_word(cases[i][0], words, "field", &error) >= 0, &error, cases[i][1]);
    char endless[5000] = {0};
    memset(endless, 'x', sizeof endless - 1);
    assert_refused(choose_word(endless, words, "field", &error) >= 0, &error, "did you mean");
}

// Stored fingerprints depend on it never changing.
TEST(digests_are_stable_and_keep_strings_apart) {
    char text[DIGEST_TEXT_SIZE];
    Digest known = digest_start(), one = known, other = known;
    digest_add_bytes(&known, "a", 1);
    digest_text(&known, text);
    assert_string_equal(text, "540ba56cba0b96b494bb9210f987125c");
    digest_add(&one, "ab");
    digest_add(&one, "c");
    digest_add(&other, "a");
    digest_add(&other, "bc");
    assert_true(one.state != other.state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_stays_valid_whatever_the_bytes),
        cmocka_unit_test(c_strings_end_no_string_or_comment_and_hold_no_trigraph),
        cmocka_unit_test(csv_cells_stay_one_cell_and_are_no_formula),
        cmocka_unit_test(a_terminal_is_sent_no_control_character),
        cmocka_unit_test(integers_are_decimal_whole_and_in_range),
        cmocka_unit_test(reals_are_decimal_and_finite),
        cmocka_unit_test(reals_print_short_and_read_back_exactly),
        cmocka_unit_test(the_nearest_word_is_suggested),
        cmocka_unit_test(digests_are_stable_and_keep_strings_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
