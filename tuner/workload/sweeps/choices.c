// The values that a sweep gives one key, and the slips that would give it others than were meant.
#include "base/progress.h"
#include "workload/sweeps/sweep_entry.h"

void choices_add(Choices *choices, const char *value, const Node *place) {
    size_t count = choices->values.count;
    *APPEND(choices->places, count) = place;
    strings_add(&choices->values, value);
}

void choices_free(Choices *choices) {
    strings_free(&choices->values);
    free((void *)choices->places);
}

static bool collect_range(Choices *choices, const Node *node, Error *error) {
    static const char *const keys[] = {"from", "to", "step", "times", NULL};
    const Node *from = NULL, *to = NULL;
    const Node *step = node_get(node, "step"), *times = node_get(node, "times");
    int64_t value = 0, last = 0, addend = !times, factor = 1;
    if (!node_check_keys(node, keys, error) || !node_require(node, "from", &from, error) ||
        !node_require(node, "to", &to, error))
        return false;
    if (step && times)
        return fail_at(times, error, "a range takes 'step' or 'times', not both");
    bool ok = node_integer(from, "from", times ? 1 : -MOST_WHOLE, MOST_WHOLE, &value, error) &&
              node_integer(to, "to", value, MOST_WHOLE, &last, error) &&
              (!step || node_integer(step, "step", 1, MOST_WHOLE, &addend, error)) &&
              (!times || node_integer(times, "times", 2, MOST_WHOLE, &factor, error));
    for (; ok && value <= last && choices->values.count <= MOST_PROBLEMS;
         value = capped_product(value, factor) + addend) {
        ScopedString text = formatted("%lld", (long long)value);
        choices_add(choices, text, node);
    }
    return ok;
}

// YAML reads [1,024, 2,048] as four values. Thousands show by a leading zero, or by three digits
// after every comma without a space, in a list that has spaces after others.
static bool check_thousands(const Node *list, Error *error) {
    size_t suspect = 0;
    bool spaced = false, all_thousands = true;
    for (size_t i = 1; i < list->count; i++) {
        const Node *before = list->items[i - 1], *item = list->items[i];
        if (before->kind != NODE_SCALAR || item->kind != NODE_SCALAR || item->quoted)
            continue;
        bool tight =
            item->line == before->line && item->column == before->column + strlen(before->text) + 1;
        bool thousands = strlen(item->text) == 3 && strspn(item->text, "0123456789") == 3;
        suspect = tight && thousands && !suspect ? i : suspect;
        spaced |= !tight;
        all_thousands &= !tight || thousands;
        if (tight && thousands && item->text[0] == '0') {
            suspect = i;
            spaced = all_thousands = true;
            break;
        }
    }
    if (!suspect || !spaced || !all_thousands)
        return true;
    const char *high = list->items[suspect - 1]->text, *low = list->items[suspect]->text;
    return fail_at(
        list->items[suspect - 1], error,
        "in a list, '%.40s,%s' is two values; write %.40s%s, or a space after each comma", high,
        low, high, low);
}

bool choices_check_axes(const Node *node, const char *field, Error *error) {
    ScopedText joined = {0};
    bool repeats = false, is_numbers = node->kind == NODE_LIST, ok = true;
    for (size_t i = 0; ok && node->kind == NODE_LIST && i < node->count; i++) {
        const char *text = node->items[i]->kind == NODE_SCALAR ? node->items[i]->text : "?";
        is_numbers &= !text[strspn(text, "0123456789")];
        repeats |= is_numbers && i && equal(text, node->items[i - 1]->text);
        text_printf(&joined, "%s%.20s", i ? "x" : "", text);
        ok = choices_check_axes(node->items[i], field, error);
    }
    if (ok && is_numbers && repeats)
        ok = fail_at(node, error,
                     "a list gives several problems; for the axes of one, write %s: %.200s", field,
                     joined.data);
    else if (ok && is_numbers && equal(field, "size") && (node->count == 2 || node->count == 3))
        note("%s:%zu:%zu: each size is a problem with one axis; one with %zu is written %s",
             node->file, node->line, node->column, node->count, joined.data);
    return ok;
}

bool choices_collect(Choices *choices, const Node *node, Error *error) {
    if (node->kind == NODE_SCALAR && !node->text[0] && !node->quoted)
        return fail_at(node, error, "a value is missing");
    if (node->kind == NODE_LIST && node->count == 0)
        return fail_at(node, error, "the list is empty");
    if (node->kind == NODE_SCALAR)
        choices_add(choices, node->text, node);
    bool ok =
        node->kind == NODE_MAP ? collect_range(choices, node, error) : check_thousands(node, error);
    for (size_t i = 0; ok && node->kind == NODE_LIST && i < node->count; i++)
        ok = choices_collect(choices, node->items[i], error);
    return ok && (choices->values.count <= MOST_PROBLEMS ||
                  fail_at(node, error, "more than %d values", MOST_PROBLEMS));
}
