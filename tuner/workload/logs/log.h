// The kinds of record that a log may hold, one to a line and among any other output.
#ifndef GFXTUNE_WORKLOAD_LOGS_LOG_H
#define GFXTUNE_WORKLOAD_LOGS_LOG_H

#include "workload/record.h"

enum { SHORTEST_MARKER = 6 };

typedef struct {
    const char *marker; // in lower case; lines without it are not looked at
    // Where the record starts, or NULL if the line only mentions the marker. `line` is in lower
    // case, and `marker` points into it.
    const char *(*locate)(const char *line, const char *marker);
    // `text` runs from there to the end of the line, in the case in which it was written.
    void (*read)(Record *record, char *text);
} LineFormat;

extern const LineFormat tunableop_line, bench_command_line, bench_profile_line, miopen_line,
    migraphx_line, ck_profiler_line, tensile_line;

// The start of the next word.
const char *skip_word(const char *text);

#endif
