// One call in a log, row of a table or layer of a model, on its way to becoming problems.
// The first thing that goes wrong with it sticks, and later steps then do no harm, so that readers
// need no check after each.
#ifndef GFXTUNE_WORKLOAD_RECORD_H
#define GFXTUNE_WORKLOAD_RECORD_H

#include "workload/workload_source.h"

// The spellings of a table's columns.
#define TYPE_COLUMN "dtype type data_type precision a_type input_type in_dtype"
#define OUTPUT_TYPE_COLUMN "out out_dtype out_type output_type otype"
#define BATCH_COLUMN "batch b batch_count batch_size"
#define COUNT_COLUMN "count counts call_count calls"
// What a tuner found, which follows the problem in its tables.
#define RESULT_COLUMNS                                                                             \
    "us solution_index solidx libtype kernelId splitK kernelName solution_name err_ratio tflops "  \
    "bw hipblaslt_Gflops hipblaslt_GB/s rocblas_Gflops rocblas_GB/s CPU_Gflops CPU_us norm_error " \
    "atol rtol gfx gcnArchName cu_num CUs"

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
    int64_t groups; // of a grouped call, else 0
    bool is_even;   // all its groups have as many rows
    Verdict verdict;
    int pair_count, remark_count;
    bool exact_case; // of the pairs' names
    // A library wrote it, or it was joined from several lines: an unknown name or two values for
    // one are then signs of damage.
    bool strict;
    bool interrupted; // by the next record on its line, with nothing that a shell takes for its end
    size_t formatted_length;

    // These are large, and record_begin leaves them as they are.
    Pair pairs[MOST_PAIRS];
    char formatted[4096]; // for record_format
    Error cause;
    Remark remarks[MOST_RECORD_REMARKS];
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
void record_replace_pair(Record *record, const char *name, const char *value);
// Takes a word off `*text` for each of `names`, and refuses too few. The name "-" skips one.
void record_add_words(Record *record, const char *names, char **text, const char *separators);
// Makes a pair of each group that takes part in the pattern's match. False without a match.
bool record_add_match(Record *record, const char *names, const char *text, const char *pattern);
// A short text that lasts as long as the record.
char *record_format(Record *record, const char *format, ...) PRINTF_LIKE(2);
// Remarks on those of the comma-separated values that the record leaves to its tool's defaults.
void record_assume_defaults(Record *record, const char *values);
// Remarks on the pairs that no one has asked for, but for the `harmless` ones. One that is known
// to change the arithmetic makes the record not tunable.
void record_ignore_rest(Record *record, const char *harmless);

// `names` are one value's spellings, separated by spaces. The fallback stands for a value that is
// absent or bad.
enum { REQUIRED = INT32_MIN };
const char *record_find(Record *record, const char *names);
const char *record_text(Record *record, const char *names, const char *fallback);
int64_t record_integer(Record *record, const char *names, int64_t least, int64_t fallback);
double record_real(Record *record, const char *names, double fallback);
bool record_switch(Record *record, const char *names);
// Our word for the type, after declining one that we cannot tune. NULL gives NULL.
const char *record_type(Record *record, const char *spelling);

#endif
