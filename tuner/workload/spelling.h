// Names, numbers and types as people and other tools write them.
#ifndef GFXTUNE_WORKLOAD_SPELLING_H
#define GFXTUNE_WORKLOAD_SPELLING_H

// Every reader includes this, and needs all of these.
#include "base/memory.h"
#include "base/number.h"
#include "ops/problem.h"
#include "workload/pattern.h"

#include <stdlib.h>
#include <string.h>

// The largest size, stride or count. Doubles hold every integer up to here.
#define MOST_WHOLE (INT64_C(1) << 53)

// Of values that are not negative. Past MOST_WHOLE it stays just above, where all checks refuse it.
int64_t capped_product(int64_t a, int64_t b);

void make_lower_case(char *text);
// Cuts spaces, also those that Unicode adds, from both ends.
char *trim(char *text);
// Whether `word` is one of the words in `list`, which spaces separate.
bool listed(const char *word, const char *list);
// The same, but in any letter case and with any underscores, hyphens and spaces: "Batch Count".
bool listed_loosely(const char *word, const char *list);
uint64_t text_hash(const char *text);
// Equal for words that are loosely the same.
uint64_t loose_hash(const char *word, size_t length);

// Takes 4096.0 and 4096,00, but not 4.000 or 4,096, which mean different things to different
// people.
bool parse_whole(const char *text, int64_t least, int64_t *value, Error *error);
bool parse_truth(const char *text, bool *value, Error *error);

// The `dtype` word for fp16, half, torch.float16, f16_r and so on. A type that we know but cannot
// tune has a name too, such as "complex". NULL for anything else.
const char *type_name(const char *spelling);

// problem_set, for a value in any letter case and a type in any spelling.
bool problem_set_loosely(Problem *problem, int field, const char *text, Error *error);
const Op *op_find_loosely(const char *name, Error *error);

#endif
