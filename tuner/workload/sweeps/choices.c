#include "workload/sweeps/choices.h"

#include "base/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    int64_t from, to, step, times;
} SweepRange;

static bool read_range(const Node *node, SweepRange *range, Error *error) {
    static const char *const keys[] = {"from", "to", "step", "times", NULL};
    const int64_t most = INT64_C(1) << 53;
    const Node *from = NULL, *to = NULL;
    const Node *step = node_get(node, "step"), *times = node_get(node, "times");
    *range = (SweepRange){.step = times ? 0 : 1, .times = 1};
    if (!node_check_keys(node, keys, error) || !node_require(node, "from", &from, error) ||
        !node_require(node, "to", &to, error))
        return false;
    if (step && times)
        return fail_at(times, error, "a range takes 'step' or 'times', not both");
    return node_integer(from, "from", times ? 1 : -most, most, &range->from, error) &&
           node_integer(to, "to", range->from, most, &range->to, error) &&
           (!step || node_integer(step, "step", 1, most, &range->step, error)) &&
           (!times || node_integer(times, "times", 2, most, &range->times, error));
}

static bool range_advance(const SweepRange *range, int64_t *value) {
    return !__builtin_mul_overflow(*value, range->times, value) &&
           (*value += range->step) <= range->to;
}

static int64_t range_length(const SweepRange *range) {
    if (range->step)
        return (range->to - range->from) / range->step + 1;
    int64_t length = 1;
    for (int64_t value = range->from; range_advance(range, &value);)
        length++;
    return length;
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
    Text joined = {0};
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
    text_free(&joined);
    return ok;
}

bool choices_count(const Node *node, int64_t most, int64_t *count, Error *error) {
    SweepRange range;
    if (node->kind == NODE_SCALAR) {
        if (!node->text[0] && !node->quoted)
            return fail_at(node, error, "a value is missing");
        ++*count;
    } else if (node->kind == NODE_MAP) {
        if (!read_range(node, &range, error))
            return false;
        *count += range_length(&range);
    } else if (node->count == 0) {
        return fail_at(node, error, "the list is empty");
    } else if (!check_thousands(node, error)) {
        return false;
    }
    for (size_t i = 0; node->kind == NODE_LIST && i < node->count; i++)
        if (!choices_count(node->items[i], most, count, error))
            return false;
    return *count <= most || fail_at(node, error, "more than %" PRId64 " values", most);
}

bool choices_visit(const Node *node, ChoiceVisitor *visit, void *context, Error *error) {
    if (node->kind == NODE_SCALAR)
        return visit(context, node->text, node, error);
    if (node->kind == NODE_LIST) {
        for (size_t i = 0; i < node->count; i++)
            if (!choices_visit(node->items[i], visit, context, error))
                return false;
        return true;
    }
    SweepRange range;
    if (!read_range(node, &range, error))
        return false;
    int64_t value = range.from;
    do {
        char text[24];
        snprintf(text, sizeof text, "%" PRId64, value);
        if (!visit(context, text, node, error))
            return false;
    } while (range_advance(&range, &value));
    return true;
}
