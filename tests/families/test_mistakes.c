// Every kind of mistake in a descriptor is refused with its file, line and column.
#include "tests/support/unit.h"

#include "base/files.h"
#include "base/memory.h"
#include "family/family.h"

#include <stdlib.h>

#define NAMED "family: f\nop: gemm\n"
#define CPU NAMED "source: f.c\n"
#define GPU NAMED "source: f.hip\n"
#define TEN "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"

typedef struct {
    const char *descriptor, *place, *cause;
} Mistake;

static const Mistake in_the_outline[] = {
    {"", "1:1", "empty"},
    {"- family: f", "1:1", "must be a mapping"},
    {"family: f\n\top: gemm", "2:1", "tab"},
    {"op: gemm\nsource: f.c", "1:1", "'family' is missing"},
    {"family: f\nsource: f.c", "1:1", "'op' is missing"},
    {NAMED, "1:1", "'source' is missing"},
    {CPU "suports: 1", "4:1", "did you mean 'supports'?"},
    {CPU "op: gemm", "4:1", "'op' is given twice"},
    {"family: a.b\nop: gemm\nsource: f.c", "1:9", "letters, digits"},
    {"family: \nop: gemm\nsource: f.c", "1:8", "letters, digits"},
    {"family: f\nop: gem\nsource: f.c", "2:5", "did you mean 'gemm'?"},
    {"family: f\nop: [gemm, cnov]\nsource: f.c", "2:12", "did you mean 'conv'?"},
    {"family: f\nop: []\nsource: f.c", "2:5", "must be a single value"},
    {NAMED "source: f.f90", "3:9", "must end with .c"},
    {NAMED "source: []", "3:9", "'source' is empty"},
    {NAMED "source: [f.c, f.hip]", "3:15", "all for the CPU, or all for GPUs"},
    {NAMED "source: [f.c, f.c]", "3:15", "listed twice"},
    {CPU "include_dirs: [absent]", "4:16", "absent is not a folder"},
    {CPU "flags: -O2 -Iabsent", "4:8", "absent is not a folder"},
    {CPU "flags: [-I]", "4:8", "a value must follow -I"},
    {NAMED "source: absent.c", "3:9", "absent.c: No such file"},
    {CPU "archs: [[sm_90]]", "4:9", "must be a single value"},
    {CPU "handles: [alpha, betta]", "4:18", "did you mean 'beta'?"},
};

static const Mistake in_parameters[] = {
    {CPU "params: [BM]", "4:9", "must be a mapping"},
    {CPU "params: {bm: 1}", "4:10", "capitals and underscores"},
    {CPU "params: {B2: 1}", "4:10", "capitals and underscores"},
    {CPU "params: {BM: []}", "4:14", "BM has no values"},
    {CPU "params: {BM: [1, 2.5]}", "4:18", "not a whole"},
    {CPU "params: {BM: [1, -1]}", "4:18", "too small"},
    {CPU "params: {BM: [4294967296]}", "4:15", "too large"},
    {CPU "params: {BM: [1, 2, 1]}", "4:21", "twice"},
    {CPU "params: {BM: {value: [1]}}", "4:15", "did you mean 'values'?"},
    {CPU "params: {BM: {default: 1}}", "4:14", "'values' is missing"},
    {CPU "params: {BM: {values: 1, default: one}}", "4:35", "not a whole"},
    {CPU "params: {A: &t " TEN ", B: *t, C: *t, D: *t, E: *t, F: *t, G: *t}", "4:9", "more than"},
};

static const Mistake in_expressions[] = {
    {CPU "params: {BM: 1}\nvalid: BM * BN < 9", "5:13", "did you mean 'BM'?"},
    {CPU "valid: m > 1", "4:8", "'supports' can"},
    {CPU "let: {wide: n > 9}\nvalid: wide", "5:8", "the problem's n"},
    {CPU "supports: dtype == bf61", "4:20", "did you mean 'bf16'?"},
    {CPU "supports: 'dtype = f32'", "4:18", "expected an operator"},
    {CPU "supports: m > 1 and n > 1", "4:17", "expected an operator"},
    {CPU "supports: (m > 1", "4:17", "expected ')'"},
    {CPU "supports:", "4:10", "expected a number"},
    {CPU "supports: [m > 1, max(n, k) > j]", "4:31", "unknown name 'j'"},
    {CPU "worth_trying:\n- m ? n : k", "5:3", "quote one that has ': '"},
    {CPU "worth_trying:\n- !m", "5:3", "quote an expression that starts with '!'"},
    {CPU "tile: [1, 2, 3]", "4:14", "up to two"},
    {CPU "let: {one: other, other: one}", "4:26", "unknown name 'one'"},
    {CPU "extends: absent.yaml", "4:10", "No such file"},
    {CPU "extends: f.yaml", "4:10", "in a circle"},
    {CPU "workspace_bytes: ceildiv(m, 2)", "4:18", "did you mean 'ceil_div'?"},
    {CPU "clear_bytes: 4 *", "4:17", "at the end"},
    {CPU "let: {m: 1}", "4:7", "'m' is taken"},
    {CPU "let: {2x: 1}", "4:7", "starting with a letter"},
    {CPU "let: {again: again + 1}", "4:14", "unknown name 'again'"},
};

static const Mistake in_launches[] = {
    {GPU "block: 64", "1:1", "'grid' is missing"},
    {GPU "grid: 1", "1:1", "'block' is missing"},
    {GPU "block: 64\ngrid: [1, 1, 1, 1]", "5:17", "up to three"},
    {GPU "tensor_maps:\n- {tensor: a, element_bytes: 1, extents: 1, box: 1, steps: [1, 1, 1, 1]}",
     "5:70", "up to three"},
    {GPU "block: 64\ngrid: [ceil_div(m, BM), 1]", "5:20", "unknown name 'BM'"},
    {GPU "block: 64\ngrid: [ceil_div(m, 2, 1]", "5:21", "expected ')'"},
    {CPU "entry: f(x)", "4:8", "letters, digits"},
    {CPU "entry: f<1>; int g<2>", "4:8", "letters, digits"},
    {CPU "launches: [{entry: f<1, 2>}]", "4:20", "quote an entry that has commas"},
    {CPU "let: {K: 2 * k}\nentry: f<K>", "5:8", "K depends on the problem's k"},
    {CPU "arguments: []", "4:12", "'arguments' is empty"},
    {CPU "arguments: [a, m]", "4:16", "as in 'i32 m'"},
    {CPU "arguments: [int m]", "4:13", "unknown type 'int'"},
    {CPU "arguments: [otu]", "4:13", "did you mean 'out'?"},
    {CPU "arguments: [i32]", "4:13", "a value must follow"},
    {CPU "arguments: [i32 min(m, nn)]", "4:24", "did you mean 'n'?"},
    {CPU "launches: []", "4:11", "launches"},
    {CPU "launches: [first]", "4:12", "must be a mapping"},
    {CPU "launches: [{entyr: a}]", "4:13", "did you mean 'entry'?"},
    {CPU "entry: a\nlaunches: [{entry: b}]", "4:8", "belongs inside 'launches'"},
};

static void expect_refusals(const Mistake *mistakes, size_t count) {
    Error error;
    assert_true(make_folders("k", &error) && write_file("k/f.c", "", 0, false, &error) &&
                write_file("k/f.hip", "", 0, false, &error));
    for (const Mistake *mistake = mistakes; mistake < mistakes + count; mistake++) {
        const char *text = mistake->descriptor;
        assert_true(write_file("k/f.yaml", text, strlen(text), false, &error));
        Families families = {0};
        char *place = formatted("k/f.yaml:%s: ", mistake->place);
        assert_string_equal(families_read(&families, "k", &error) ? text : "refused", "refused");
        assert_int_equal(error.status, EXIT_USAGE);
        assert_contains(error.text, mistake->cause);
        assert_contains(error.text, place);
        free(place);
        families_free(&families);
    }
}

TEST(the_outline) {
    expect_refusals(in_the_outline, COUNT_OF(in_the_outline));
}

TEST(parameters) {
    expect_refusals(in_parameters, COUNT_OF(in_parameters));
}

TEST(expressions) {
    expect_refusals(in_expressions, COUNT_OF(in_expressions));
}

TEST(launches) {
    expect_refusals(in_launches, COUNT_OF(in_launches));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_outline), cmocka_unit_test(parameters),
                                       cmocka_unit_test(expressions), cmocka_unit_test(launches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
