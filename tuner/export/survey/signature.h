// What a table goes by when it answers for a problem. The lookup header works out the same.
#ifndef GFXTUNE_EXPORT_SURVEY_SIGNATURE_H
#define GFXTUNE_EXPORT_SURVEY_SIGNATURE_H

#include "export/runtime/scope.h"
#include "ops/problem.h"

void problem_work(const Problem *problem, int64_t work[GFXTUNE_FEATURES]);
// Equal for problems that run the same compiled code.
uint64_t problem_signature(const Problem *problem);
// Sets the scope's key, by which a tuned problem is found.
void problem_key(const Problem *problem, int device, gfxtune_scope *s);
// A bit for each slot that is off its default, but `align`, and for each of the special cases.
uint64_t problem_features(const Problem *problem);

#endif
