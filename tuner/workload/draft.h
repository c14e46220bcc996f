// The former name of problem_draft.h.
#include "workload/problem_draft.h"
#define Draft ProblemDraft
