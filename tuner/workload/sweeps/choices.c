#include "workload/sweeps/choices.h"

#include <inttypes.h>
#include <stdio.h>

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
