// The YAML that rocblas-bench and hipblaslt-bench take: tests whose lists and ranges multiply out.
#include "workload/gemm_call.h"

enum { MOST_MEBIBYTES = 16 };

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
    bool counting; // in a first pass, since aliases and ranges can make a short file endless
    const Node *list;
    Choice choices[MOST_PAIRS]; // the defaults, the test, then the keys that those lead to
    Pair chosen[MOST_PAIRS];    // the value of each choice that was not a mapping
    Error *error;
} Tests;

static bool add_case(Tests *tests, int count) {
    if (tests->counting)
        return source_reserve(tests->source, 1, tests->error) ||
               fail_here(tests->list, tests->error);
    Record record;
    record_begin(&record, tests->source, (int64_t)tests->choices[1].value->line);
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
    bool ok = true, by_function = map->count && equal(tests->choices[next].key, "function");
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
    const Node *aliased = node->kind == NODE_SCALAR ? node_get(tests->aliases, node->text) : NULL;
    node = aliased ? aliased : node;
    if (node->kind == NODE_MAP)
        return choose_from_map(tests, next, count, node);
    bool ok = true;
    if (node->kind == NODE_LIST) {
        for (size_t i = 0; ok && i < node->count; i++)
            ok = choose(tests, next, count, node->items[i]);
        return node->count ? ok : fail_at(node, tests->error, "the list is empty");
    }
    // "512..8192..512", both ends included.
    long long from = 1, to = 0, step = 1;
    if (matches("^\\d{1,15}( *\\.\\. *\\d{1,15}){1,2} *$", node->text))
        sscanf(node->text, "%lld ..%lld ..%lld", &from, &to, &step); // NOLINT: it matched
    if (from > to || step == 0)
        return choose_text(tests, next, count, node->text);
    for (; ok && from <= to; from += step) {
        ScopedString text = formatted("%lld", from);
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
    tests->list = list;
    tests->choices[0] = (Choice){"Defaults", defaults};
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++) {
        tests->choices[1] = (Choice){"Tests", list->items[i]};
        ok = expand(tests, !defaults, 2);
    }
    return ok;
}

// Makes the file plain YAML, and leaves everything in its line and column.
static void hide_includes(char *text, size_t length) {
    ScopedStrings anchors = {0};
    pattern_replace("(?<![^\r\n])include:", text, "#nclude:");
    const char *comment_or_name = "(?<![^\\s[{,])(#[^\r\n]*|[&*][\\w-]+)";
    for (const size_t *match = (size_t[]){0, 0};
         (match = pattern_find(comment_or_name, text, length, match[1]));) {
        char *sign = text + match[0];
        ScopedString name = formatted("%.*s", (int)(match[1] - match[0] - 1), sign + 1);
        if (*sign == '&')
            strings_add(&anchors, name);
        else if (*sign == '*' && !strings_contain(&anchors, name))
            *sign = OUTSIDE[0];
    }
}

static bool read_tests(Source *source, Error *error) {
    if (!input_read_all(&source->input, MOST_MEBIBYTES, error))
        return false;
    hide_includes(source->input.text.data, source->input.text.length);
    const Text common = {(char *)common_aliases, strlen(common_aliases)};
    ScopedYamlTree aliases = {0}, tree = {0};
    return yaml_tree_parse(&aliases, "the common aliases", &common, error) &&
           yaml_tree_parse(&tree, source->input.name, &source->input.text, error) &&
           read_root(&(Tests){source, aliases.root, .counting = true, .error = error}, tree.root) &&
           read_root(&(Tests){source, aliases.root, .error = error}, tree.root);
}

// A profile with each entry on one line is read as a log, which can be of any length.
static bool recognises(const Source *source) {
    const char *head = source->input.text.data;
    bool is_list =
        matches(AT_FIRST_CONTENT "(\\[\\s*\\{|-\\s(?>(?s).*?function)[^}\r\n]*+(?!}))", head);
    return matches(KEY("(rocblas_)?function"), head) &&
           (matches(AT_FIRST_CONTENT "(?-i)(include|Definitions|Defaults|Tests):", head) ||
            (is_list && source->input.ended));
}

const Format bench_tests_format = {"bench_tests", false, recognises, read_tests};
