#include "workload/problem_draft.h"

#include <inttypes.h>
#include <math.h>

ProblemDraft draft_begin(Record *record, const char *op) {
    Error error;
    ProblemDraft draft = {record, {.op = op_find_loosely(op, &error)}};
    if (!draft.problem.op)
        record_refuse(record, "%s", error.text);
    return draft;
}

// A library's call with types, an epilogue or overlaps that we lack is still a well-formed call.
static void blame(Record *record, const char *field, const Error *error) {
    bool beyond_us = matches("^(out|epilogue|stride_c|b_packing)$|(dtype|_block|_layout)$", field);
    record_fail(record, beyond_us ? RECORD_NOT_TUNABLE : RECORD_MALFORMED, "%s", error->text);
}

void draft_text(ProblemDraft *draft, const char *field, const char *value) {
    if (!value || draft->record->verdict != RECORD_TUNABLE)
        return;
    Error error;
    int index = op_field(draft->problem.op, field, &error);
    if (index < 0 || !problem_set_loosely(&draft->problem, index, value, &error))
        blame(draft->record, field, &error);
}

void draft_integer(ProblemDraft *draft, const char *field, int64_t value) {
    draft_axes(draft, field, &value, 1);
}

void draft_real(ProblemDraft *draft, const char *field, double value) {
    char text[32];
    snprintf(text, sizeof text, "%.17g", value);
    draft_text(draft, field, isnan(value) ? NULL : text);
}

void draft_axes(ProblemDraft *draft, const char *field, const int64_t *values, int count) {
    ScopedText text = {0};
    for (int i = 0; i < count; i++)
        text_printf(&text, "%s%" PRId64, i ? "x" : "", values[i]);
    draft_text(draft, field, text.data);
}

void draft_fields(ProblemDraft *draft, const char *fields) {
    ScopedString words = duplicate(fields ? fields : "");
    for (char *rest = words, *word; (word = strsep(&rest, " "));) {
        const char *field = strsep(&word, "=");
        draft_text(draft, field, word);
    }
}

Problem draft_check(const ProblemDraft *draft) {
    Problem problem = draft->problem;
    Error error;
    if (draft->record->verdict == RECORD_TUNABLE && !problem_finish(&problem, &error)) {
        const char *field = problem.op->fields[problem.refused_field].name;
        // A layout that is a known word is refused only for types that we cannot lay out so.
        blame(draft->record, equal(field, "layout") ? "dtype" : field, &error);
    }
    return problem;
}

static void supply_from(Record *record, const Problem *problem, int field, const char *suppliable) {
    const Strings *values = NULL;
    for (; !values && field < problem->op->field_count; field++) {
        const char *name = problem->op->fields[field].name;
        if (!problem->given[field] && (!suppliable || listed(name, suppliable)))
            values = settings_for_field(record->source->settings, name);
    }
    Error error;
    if (!values) {
        Problem finished = draft_check(&(ProblemDraft){record, *problem});
        if (record->verdict == RECORD_TUNABLE &&
            !source_add(record->source, &finished, record->name, record->origin, record->count,
                        &error))
            record_fail(record, RECORD_FATAL, "%s", error.text);
        return;
    }
    // A value may be meant for another operation, as layout=nhwc is.
    bool supplied = false;
    for (size_t i = 0; i < values->count && record->verdict == RECORD_TUNABLE; i++) {
        Problem more = *problem;
        if (!problem_set_loosely(&more, field - 1, values->items[i], &error))
            continue;
        if (supplied && !source_reserve(record->source, 1, &error))
            record_fail(record, RECORD_FATAL, "%s", error.text);
        supplied = true;
        supply_from(record, &more, field, suppliable);
    }
    if (!supplied && record->verdict == RECORD_TUNABLE)
        supply_from(record, problem, field, suppliable);
}

void draft_add(const ProblemDraft *draft, const char *suppliable) {
    if (draft->record->verdict == RECORD_TUNABLE)
        supply_from(draft->record, &draft->problem, 0, suppliable);
}

int64_t sliding_reach(const Sliding *sliding, int axis) {
    return capped_product(sliding->window[axis] - 1, sliding->dilation[axis]) + 1;
}

int64_t sliding_same_padding(const Sliding *sliding, int axis) {
    int64_t size = sliding->size[axis], stride = sliding->stride[axis];
    return larger(0, round_up(size, stride) - stride + sliding_reach(sliding, axis) - size);
}

void draft_sliding(ProblemDraft *draft, const Sliding *sliding) {
    bool pools = draft->problem.op && starts_with(draft->problem.op->name, "pool");
    draft_axes(draft, "size", sliding->size, sliding->axes);
    draft_axes(draft, pools ? "window" : "filter", sliding->window, sliding->axes);
    draft_axes(draft, "stride", sliding->stride, sliding->axes);
    draft_axes(draft, "dilation", sliding->dilation, sliding->axes);
    draft_axes(draft, "pad", sliding->pad, sliding->axes);
    draft_axes(draft, "pad_end", sliding->pad_end, sliding->axes);
}
