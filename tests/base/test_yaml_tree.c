#include "tests/support/unit.h"

#include "base/memory.h"
#include "base/yaml_tree.h"

static YamlTree tree;
static Error error;

static bool parse(const char *yaml) {
    Text content = {0};
    text_add(&content, yaml);
    yaml_tree_free(&tree);
    bool ok = yaml_tree_parse(&tree, "f.yaml", &content, &error);
    text_free(&content);
    return ok;
}

TEST(nodes_know_their_place_in_a_file_from_windows) {
    assert_succeeds(parse("\xef\xbb\xbf---\r\n# note\r\nlist:\r\n  - 1\r\n  - 'two'\r\n---\r\n"),
                    &error);
    const Node *second = node_item(node_get(tree.root, "list"), 1);
    assert_string_equal(second->text, "two");
    int64_t value = 0;
    assert_refused(node_integer(second, "m", 0, 9, &value, &error), &error, "f.yaml:5:5: m: 'two'");
}

TEST(a_lone_value_is_a_list_of_one) {
    assert_succeeds(parse("m: 5"), &error);
    assert_int_equal(node_length(node_get(tree.root, "m")), 1);
    assert_string_equal(node_item(node_get(tree.root, "m"), 0)->text, "5");
    assert_int_equal(node_length(node_get(tree.root, "n")), 0);
}

TEST(own_keys_beat_merged_ones_and_earlier_merges_beat_later) {
    assert_succeeds(parse("a: &a {m: 1, n: 1}\nb: &b {n: 2, k: 2}\nc: {<<: [*a, *b], m: 3}"),
                    &error);
    const Node *merged = node_get(tree.root, "c");
    assert_int_equal(merged->count, 3);
    assert_string_equal(node_get(merged, "m")->text, "3");
    assert_string_equal(node_get(merged, "n")->text, "1");
    assert_string_equal(node_get(merged, "k")->text, "2");
}

TEST(mistakes_are_located) {
    static const char *const cases[][2] = {
        {"a: 1\na: 2", "f.yaml:2:1: 'a' is given twice"},
        {"a: &big 1\nb: *bgi", "f.yaml:2:4: unknown anchor 'bgi'; did you mean 'big'?"},
        {"a: &self [*self]", "f.yaml:1:11: unknown anchor"},
        {"a: {<<: 1}", "f.yaml:1:9: what << merges must be a mapping"},
        {"[a]: 1", "f.yaml:1:1: a key must be a single value"},
        {"a: 1\n---\nb: 2", "f.yaml:3:1: a second YAML document"},
        {"a: \"\\0\"", "f.yaml:1:4: text may not hold a NUL"},
        {"a: 1\nb: x\xff", "f.yaml:2:5: "},
        {"a: [1,\nb: {", "f.yaml:3:1: "},
        {"a:\n\t- 1", "indented with spaces, not tabs"},
        {"# only a note\n", "the file is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(parse(cases[i][0]), &error, cases[i][1]);
}

TEST(depth_is_bounded_even_through_aliases) {
    char brackets[1000] = {0};
    memset(brackets, '[', sizeof brackets - 1);
    assert_refused(parse(brackets), &error, "nested more than");
    Text chain = {0};
    text_add(&chain, "- &a0 x\n");
    for (int i = 1; i < 100; i++)
        text_printf(&chain, "- &a%d [*a%d, *a%d]\n", i, i - 1, i - 1);
    assert_refused(parse(chain.data), &error, "nested more than");
    text_free(&chain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_know_their_place_in_a_file_from_windows),
        cmocka_unit_test(a_lone_value_is_a_list_of_one),
        cmocka_unit_test(own_keys_beat_merged_ones_and_earlier_merges_beat_later),
        cmocka_unit_test(mistakes_are_located),
        cmocka_unit_test(depth_is_bounded_even_through_aliases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
