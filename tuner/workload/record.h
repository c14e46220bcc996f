// One call in a log, row of a table or layer of a model, on its way to becoming problems.
// The first thing that goes wrong with it sticks, and later steps then do no harm, so that readers
// need no check after each.
#ifndef GFXTUNE_WORKLOAD_RECORD_H
#define GFXTUNE_WORKLOAD_RECORD_H

#include "workload/workload_source.h"

enum { MOST_PAIRS = 256, MOST_RECORD_REMARKS = 8 };

typedef enum { RECORD_TUNABLE, RECORD_NOT_TUNABLE, RECORD_MALFORMED, RECORD_FATAL } Verdict;

// A flag, key or column. A switch has an empty value.
typedef struct {
    const char *name, *value;
    bool used;
    uint64_t name_hash;
} Pair;

typedef struct {
    Source *source;
    int64_t line; // 0 in a file without lines
    const char *name;
    char origin[512];
    int64_t count;

    Pair pairs[MOST_PAIRS];
    int pair_count;
    bool exact_case; // of the pairs' names

    Verdict verdict;
    Error cause;
    Remark remarks[MOST_RECORD_REMARKS];
    int remark_count;
} Record;

void record_begin(Record *record, Source *source, int64_t line);
// Enters the record in the summary. Fails if the rest of the file cannot be read either.
bool record_end(Record *record, Error *error);

void record_fail(Record *record, Verdict verdict, const char *format, ...) PRINTF_LIKE(3);
#define record_decline(record, ...) record_fail(record, RECORD_NOT_TUNABLE, __VA_ARGS__)
#define record_refuse(record, ...) record_fail(record, RECORD_MALFORMED, __VA_ARGS__)
// For the summary, if the record turns out to be tunable.
void record_remark(Record *record, RemarkKind kind, const char *format, ...) PRINTF_LIKE(3);
#define record_assume(record, ...) record_remark(record, REMARK_ASSUMED, __VA_ARGS__)

// The strings must outlast the record. A later pair hides an earlier one of the same name.
void record_add_pair(Record *record, const char *name, const char *value);
// Cuts a command's "-m 16 --transA T --bias_vector" into pairs.
void record_add_flags(Record *record, char *text);
// Remarks on the pairs that no one has asked for, but for the `harmless` ones.
void record_ignore_rest(Record *record, const char *harmless);

// `names` are one value's spellings, separated by spaces. The fallback stands for a value that is
// absent or bad.
enum { REQUIRED = INT32_MIN };
const char *record_find(Record *record, const char *names);
const char *record_text(Record *record, const char *names, const char *fallback);
int64_t record_integer(Record *record, const char *names, int64_t least, int64_t fallback);
double record_real(Record *record, const char *names, double fallback);
bool record_switch(Record *record, const char *names);
// Our word for the type, after declining one that we cannot tune.
const char *record_type(Record *record, const char *spelling);

#endif
