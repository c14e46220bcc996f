// hipBLASLt's grouped calls. We can state one whose groups differ only in their tokens, which are
// the call's n.
#include "workload/experts/experts.h"

#include <stdlib.h>
#include <string.h>

void fold_groups(Record *record, char *options) {
    if (!matches("--grouped_gemm(?![ =]+(0|false)\\b)", options))
        return;
    const char *size = "(?<!\\S)(-[mnk]|--size[mnk]|--ld[a-e])[ =]+(\\d{1,12})(?!\\S)";
    ScopedStrings names = {0}, values = {0};
    int64_t rows = 0, first_rows = 0;
    record->is_even = true;
    size_t length = strlen(options);
    for (const size_t *match = (size_t[]){0, 0};
         (match = pattern_find(size, options, length, match[1]));) {
        ScopedString name = formatted("%.*s", (int)(match[3] - match[2]), options + match[2]);
        ScopedString value = formatted("%.*s", (int)(match[1] - match[0]), options + match[0]);
        if (ends_with(name, "n")) {
            int64_t own = strtoll(options + match[4], NULL, 10);
            first_rows = record->groups++ ? first_rows : own;
            record->is_even &= own == first_rows;
            rows += own;
        } else if (!strings_contain(&names, name)) {
            strings_add(&names, name);
            strings_add(&values, value);
            continue;
        } else if (!strings_contain(&values, value)) {
            record_decline(record, "grouped GEMM whose groups differ in more than n");
            return;
        }
        memset(options + match[0], ' ', match[1] - match[0]);
    }
    // The strides mean nothing, since a group that is a batch is declined.
    pattern_replace("--stride_[a-e][ =]+\\d+", options, "");
    if (record->groups)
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
