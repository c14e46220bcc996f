// A problem that a record is filling in. A value that is refused becomes the record's verdict.
#ifndef GFXTUNE_WORKLOAD_PROBLEM_DRAFT_H
#define GFXTUNE_WORKLOAD_PROBLEM_DRAFT_H

#include "workload/record.h"

typedef struct {
    Record *record;
    Problem problem;
} ProblemDraft;

ProblemDraft draft_begin(Record *record, const char *op);
// NULL leaves the field open.
void draft_text(ProblemDraft *draft, const char *field, const char *value);
void draft_integer(ProblemDraft *draft, const char *field, int64_t value);
// NaN leaves the field open.
void draft_real(ProblemDraft *draft, const char *field, double value);
void draft_axes(ProblemDraft *draft, const char *field, const int64_t *values, int count);

// "a_block=1x128 b_block=128x128"; NULL for none.
void draft_fields(ProblemDraft *draft, const char *fields);
// The finished problem, or else the record's verdict says why there is none.
Problem draft_check(const ProblemDraft *draft);
// Adds the problem to the workload. The settings supply those of the `suppliable` fields, or of all
// for NULL, that are still open; several values make several problems.
void draft_add(const ProblemDraft *draft, const char *suppliable);

// Where a filter or a pooling window goes over an input.
enum { MOST_SPATIAL_AXES = 3 };

typedef struct {
    int axes;
    int64_t size[MOST_SPATIAL_AXES], window[MOST_SPATIAL_AXES], stride[MOST_SPATIAL_AXES];
    int64_t dilation[MOST_SPATIAL_AXES], pad[MOST_SPATIAL_AXES], pad_end[MOST_SPATIAL_AXES];
} Sliding;

// The positions from the window's first to its last.
int64_t sliding_reach(const Sliding *sliding, int axis);
// Both pads together, for an output of ceil(size / stride).
int64_t sliding_same_padding(const Sliding *sliding, int axis);
// For a `conv`, a `pool` or a `pool_backward`.
void draft_sliding(ProblemDraft *draft, const Sliding *sliding);

#endif
