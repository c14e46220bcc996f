// hipBLASLt's grouped calls. We can state one whose groups differ only in their tokens, which are
// the call's n.
#include "workload/experts/experts.h"

void fold_groups(Record *record, char *options) {
    if (!matches("--grouped_gemm(?![ =]+(0|false)\\b)", options))
        return;
    static const char letters[] = "nmkabcde"; // of the sizes, and of the leading dimensions
    const char *size = "(?-i)(?<!\\S)(?|-(?:-size)?([mnk])|--ld([a-e]))[ =]+(\\d{1,12})(?!\\S)";
    int64_t rows = 0, first[sizeof letters] = {0}, seen[sizeof letters] = {0};
    bool differ = false;
    record->is_even = true;
    size_t length = strlen(options);
    for (const size_t *match = (size_t[]){0, 0};
         (match = pattern_find(size, options, length, match[1]));) {
        size_t which = (size_t)(strchr(letters, options[match[2]]) - letters);
        int64_t value = strtoll(options + match[4], NULL, 10);
        first[which] = seen[which]++ ? first[which] : value;
        rows += which ? 0 : value;
        record->is_even &= value == first[which];
        differ |= which && value != first[which];
        if (!which || seen[which] > 1)
            memset(options + match[0], ' ', match[1] - match[0]);
    }
    if (differ)
        record_decline(record, "grouped GEMM whose groups differ in more than n");
    if (seen[0] < larger(1, larger(seen[1], seen[2])))
        record_decline(record, "grouped GEMM without the n of each group");
    // The strides mean nothing, since a group that is a batch is declined.
    pattern_replace("--stride_[a-e][ =]+\\d+(?!\\S)", options, "");
    record->groups = seen[0];
    record_add_pair(record, "n", record_format(record, "%lld", (long long)rows));
}

void draft_add_groups(const ProblemDraft *gemm) {
    Record *record = gemm->record;
    Problem problem = draft_check(gemm);
    if (record->verdict != RECORD_TUNABLE)
        return;
    ProblemDraft draft = draft_begin(record, "grouped_gemm");
    ScopedString text = problem_text(&problem);
    for (char *rest = strchr(text, ' ') + 1, *value; (value = strsep(&rest, " "));) {
        const char *field = strsep(&value, "=");
        if (op_field(draft.problem.op, field, NULL) < 0 ||
            (equal(field, "layout") && !equal(value, "rrr")))
            record_decline(record, "grouped GEMM with %s",
                           equal(field, "layout") ? "transposed tokens" : field);
        draft_text(&draft, field, equal(value, "scalar") ? "group" : value);
    }
    draft_integer(&draft, "groups", record->groups);
    if (!record->is_even && !settings_for_field(record->source->settings, "skew"))
        draft_text(&draft, "skew", USUAL_SKEW);
    record_assume(record,
                  "a drawn routing in place of the call's own rows: skew 0 if they are equal, "
                  "else " USUAL_SKEW "; --skew chooses others");
    record->origin[0] = '\0'; // hipBLASLt's tables have no key for it
    draft_add(&draft, "align skew");
}
