// The YAML that rocblas-bench and hipblaslt-bench take: tests whose lists and ranges multiply out.
#include "base/memory.h"
#include "base/number.h"
#include "workload/blas_call.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MEBIBYTES = 16, MOST_STEPS = 64 * MOST_PROBLEMS };

// An alias that the file does not define starts with this instead of *, and so is plain text.
#define OUTSIDE "$"

// The usual aliases of the tools' own include files, which seldom travel with a test.
static const char common_aliases[] =
    "$half_precision: &h {precision: f16_r}\n"
    "$single_precision: &s {precision: f32_r}\n"
    "$double_precision: &d {precision: f64_r, compute_type: f64_r}\n"
    "$bf16_precision: {precision: bf16_r}\n"
    "$single_precision_complex: &c {precision: f32_c}\n"
    "$double_precision_complex: &z {precision: f64_c}\n"
    "$hpa_half_precision: &hpa {precision: f16_r, compute_type: f32_r}\n"
    "$hpa_bf16_precision: {precision: bf16_r, compute_type: f32_r}\n"
    "$hpa_half_in_single_out_precision: &hs {precision: f32_r, a_type: f16_r, b_type: f16_r}\n"
    "$hpa_bf16_in_single_out_precision: {precision: f32_r, a_type: bf16_r, b_type: bf16_r}\n"
    "$int8_precision: &i {precision: i32_r, a_type: i8_r, b_type: i8_r, compute_type: i32_r}\n"
    "$i8_precision_dst_i32: *i\n"
    "$xf32_precision: {precision: f32_r, compute_type: xf32_r}\n"
    "$f8_precision_dst_fp32: {precision: f32_r, a_type: f8_r, b_type: f8_r}\n"
    "$f8_precision_dst_fp16: {precision: f16_r, a_type: f8_r, b_type: f8_r}\n"
    "$f8_precision_dst_bf16: {precision: bf16_r, a_type: f8_r, b_type: f8_r}\n"
    "$single_double_precisions: [*s, *d]\n"
    "$half_single_precisions: [*h, *s]\n"
    "$half_single_double_precisions: [*h, *s, *d]\n"
    "$hpa_half_single_precisions: [*hpa, *hs, *h, *s]\n"
    "$hpa_half_single_double_precisions: [*hpa, *hs, *h, *s, *d]\n"
    "$single_double_precisions_complex: [*c, *z]\n"
    "$single_double_precisions_complex_real: [*s, *d, *c, *z]\n";

// A key whose value is still to be chosen.
typedef struct {
    const char *key;
    const Node *value;
} Choice;

typedef struct {
    Source *source;
    const Node *aliases;
    int64_t steps;
    int64_t line;
    Choice choices[MOST_PAIRS];
    Pair chosen[MOST_PAIRS]; // the value of each choice that was not a mapping
    Error *error;
} Tests;

typedef struct {
    int64_t from, to, step;
} TestRange;

// "512..8192..512", both ends included.
static bool parse_range(const char *text, TestRange *range) {
    int64_t parts[] = {0, 0, 1};
    for (size_t count = 0; count < COUNT_OF(parts);) {
        size_t digits = strspn(text, "0123456789");
        if (digits == 0 || digits > 15)
            return false;
        parts[count++] = strtoll(text, NULL, 10);
        text += digits + strspn(text + digits, " ");
        if (!starts_with(text, "..")) {
            *range = (TestRange){parts[0], parts[1], parts[2]};
            return !*text && count > 1 && range->step > 0 && range->from <= range->to;
        }
        text += 2 + strspn(text + 2, " ");
    }
    return false;
}

static const Node *resolve(const Tests *tests, const Node *node) {
    const Node *known = node->kind == NODE_SCALAR ? node_get(tests->aliases, node->text) : NULL;
    return known ? known : node;
}

// Aliases can make a short file endless, so the walk itself is bounded too.
static int64_t count_cases(Tests *tests, const char *key, const Node *node) {
    node = resolve(tests, node);
    TestRange range;
    if (node->kind == NODE_SCALAR)
        return parse_range(node->text, &range) ? (range.to - range.from) / range.step + 1 : 1;
    bool adds = node->kind == NODE_LIST || equal(key, "function");
    int64_t count = !adds;
    for (size_t i = 0; i < node->count; i++) {
        if (++tests->steps > MOST_STEPS || count > MOST_PROBLEMS)
            return MOST_PROBLEMS + 1;
        int64_t part = count_cases(tests, node->keys ? node->keys[i]->text : key, node->items[i]);
        count = adds ? count + part : capped_product(count, larger(part, 1));
    }
    return larger(count, 1);
}

static bool add_case(Tests *tests, int count) {
    Record record;
    record_begin(&record, tests->source, tests->line);
    for (int i = 0; i < count; i++)
        if (tests->chosen[i].name)
            record_add_pair(&record, tests->chosen[i].name, tests->chosen[i].value);
    const char *scan = record_text(&record, "scan", "");
    for (int i = 0; i < record.pair_count; i++) {
        const char *value = record.pairs[i].value;
        if (equal(value, OUTSIDE "c_scan_value"))
            record.pairs[i].value = scan;
        else if (starts_with(value, OUTSIDE))
            record_decline(&record, "*%.80s, which an included file defines", value + 1);
    }
    record.name = record_text(&record, "name", "");
    blas_call_read(&record, BLAS_YAML);
    return record_end(&record, tests->error);
}

static bool expand(Tests *tests, int next, int count);

static bool choose_text(Tests *tests, int next, int count, const char *text) {
    tests->chosen[next] = (Pair){tests->choices[next].key, text, false};
    return expand(tests, next + 1, count);
}

static bool choose_from_map(Tests *tests, int next, int count, const Node *map) {
    if (map->count >= (size_t)(MOST_PAIRS - count))
        return fail_at(map, tests->error, "a test may have at most %d keys", MOST_PAIRS);
    bool ok = true, by_function = equal(tests->choices[next].key, "function");
    // "function: {matmul: precisions}" is a list of alternatives.
    for (size_t i = 0; ok && by_function && i < map->count; i++) {
        tests->choices[count] = (Choice){"precision", map->items[i]};
        ok = choose_text(tests, next, count + 1, map->keys[i]->text);
    }
    if (by_function)
        return ok;
    for (size_t i = 0; i < map->count; i++)
        tests->choices[count++] = (Choice){map->keys[i]->text, map->items[i]};
    tests->chosen[next].name = NULL;
    return expand(tests, next + 1, count);
}

static bool choose(Tests *tests, int next, int count, const Node *node) {
    node = resolve(tests, node);
    bool ok = true;
    TestRange range;
    if (node->kind == NODE_MAP)
        return choose_from_map(tests, next, count, node);
    if (node->kind == NODE_LIST) {
        if (node->count == 0)
            return fail_at(node, tests->error, "the list is empty");
        for (size_t i = 0; ok && i < node->count; i++)
            ok = choose(tests, next, count, node->items[i]);
        return ok;
    }
    if (!parse_range(node->text, &range))
        return choose_text(tests, next, count, node->text);
    for (int64_t value = range.from; ok && value <= range.to; value += range.step) {
        char text[24];
        snprintf(text, sizeof text, "%" PRId64, value);
        ok = choose_text(tests, next, count, text);
    }
    return ok;
}

// Multiplies out the choices from `next` to `count`. A mapping adds its keys as further choices.
static bool expand(Tests *tests, int next, int count) {
    return next == count ? add_case(tests, count)
                         : choose(tests, next, count, tests->choices[next].value);
}

static bool read_root(Tests *tests, const Node *root) {
    const Node *list = root->kind == NODE_MAP ? node_get(root, "Tests") : root;
    const Node *defaults = node_get(root, "Defaults");
    if (!list)
        return fail_at(root, tests->error, "'Tests' is missing");
    if (!node_expect(list, NODE_LIST, "the tests", tests->error))
        return false;
    int64_t cases = capped_product(count_cases(tests, "", list),
                                   defaults ? count_cases(tests, "", defaults) : 1);
    if (!source_reserve(tests->source, cases, tests->error))
        return fail_here(list, tests->error);
    for (size_t i = 0; i < list->count; i++) {
        int count = 0;
        if (defaults)
            tests->choices[count++] = (Choice){"Defaults", defaults};
        tests->choices[count++] = (Choice){"Tests", list->items[i]};
        tests->line = (int64_t)list->items[i]->line;
        if (!expand(tests, 0, count))
            return false;
    }
    return true;
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '-')
        length++;
    return length;
}

// Makes the file plain YAML, and leaves everything in its line and column.
static void hide_includes(char *text) {
    Strings anchors = {0};
    for (char *at = text; *at; at++) {
        bool starts_word = at == text || strchr(" \t\r\n[{,", at[-1]);
        if (starts_with(at, "include:") && (at == text || strchr("\r\n", at[-1])))
            *at = '#';
        if (starts_word && *at == '#') {
            at += strcspn(at, "\r\n") - 1;
        } else if (starts_word && (*at == '&' || *at == '*') && name_length(at + 1)) {
            char *name = formatted("%.*s", (int)name_length(at + 1), at + 1);
            if (*at == '&')
                strings_add(&anchors, name);
            else if (!strings_contain(&anchors, name))
                *at = OUTSIDE[0];
            free(name);
        }
    }
    strings_free(&anchors);
}

static bool read_tests(Source *source, Error *error) {
    if (!input_read_all(&source->input, MOST_MEBIBYTES, error))
        return false;
    hide_includes(source->input.text.data);
    Text common = {0};
    text_add(&common, common_aliases);
    YamlTree aliases = {0}, tree = {0};
    bool ok =
        yaml_tree_parse(&aliases, "the common aliases", &common, error) &&
        yaml_tree_parse(&tree, source->input.name, &source->input.text, error) &&
        read_root(&(Tests){.source = source, .aliases = aliases.root, .error = error}, tree.root);
    yaml_tree_free(&tree);
    yaml_tree_free(&aliases);
    text_free(&common);
    return ok;
}

// A profile with each entry on one line is read as a log, which can be of any length.
static bool recognises(const Source *source) {
    const Input *input = &source->input;
    const char *first = input_first_content(input);
    if (!input_has_key(input, "function") && !input_has_key(input, "rocblas_function"))
        return false;
    if (starts_with(first, "include:") || starts_with(first, "Definitions:") ||
        starts_with(first, "Defaults:") || starts_with(first, "Tests:"))
        return true;
    const char *function = strcasestr(first, "function");
    bool on_one_line = !function || function[strcspn(function, "}\r\n")] == '}';
    bool is_list = first[0] == '['
                       ? first[1 + strspn(first + 1, " \t\r\n")] == '{'
                       : first[0] == '-' && isspace((unsigned char)first[1]) && !on_one_line;
    return is_list && input->ended;
}

const Format bench_tests_format = {"bench_tests", false, recognises, read_tests};
