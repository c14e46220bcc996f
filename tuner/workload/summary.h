// What became of each record of a file, told on standard error once the file is read.
#ifndef GFXTUNE_WORKLOAD_SUMMARY_H
#define GFXTUNE_WORKLOAD_SUMMARY_H

#include "base/text.h"

#include <stdint.h>

enum { MOST_REMARKS = 64, MOST_MALFORMED_SHOWN = 100 };

typedef enum { REMARK_NOT_TUNABLE, REMARK_LEFT_OUT, REMARK_ASSUMED, REMARK_IGNORED } RemarkKind;

typedef struct {
    RemarkKind kind;
    char text[200];
    int64_t records;    // 0 when it concerns the whole file
    int64_t first_line; // 0 in a file without lines
} Remark;

// Starts zeroed.
typedef struct {
    int64_t tunable, not_tunable, malformed, other_lines;
    Remark remarks[MOST_REMARKS + REMARK_IGNORED + 1];
    size_t remark_count;
} Summary;

// Adds the remark unless it is there. The result stays in place.
Remark *summary_remark(Summary *summary, RemarkKind kind, int64_t line, const char *format, ...)
    PRINTF_LIKE(4);
void summary_print(const Summary *summary, const char *file);

#endif
