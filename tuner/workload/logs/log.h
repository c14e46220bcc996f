// The kinds of record that a log may hold, among any other output.
#ifndef GFXTUNE_WORKLOAD_LOGS_LOG_H
#define GFXTUNE_WORKLOAD_LOGS_LOG_H

#include "workload/record.h"

enum { SHORTEST_MARKER = 5 };

typedef struct {
    const char *marker; // in lower case; lines without it are not looked at
    // Where the record starts, or NULL if the line only mentions the marker. `line` is in lower
    // case, and `marker` points into it.
    const char *(*locate)(const char *line, const char *marker);
    // `text` runs from there to the end of the line, in the case in which it was written.
    void (*read)(Record *record, char *text);
    // If the line `next` is the wrapped rest of `text`, what goes between them; else NULL. May be
    // NULL itself.
    const char *(*joint)(const char *text, const char *next);
    bool has_addresses; // which differ between calls that are otherwise the same
} LineFormat;

extern const LineFormat tunableop_line, bench_command_line, bench_profile_line, miopen_line,
    migraphx_line, ck_profiler_line, tensile_line, lt_trace_line, rocblas_trace_line,
    aiter_gemm_line, aiter_moe_line, triton_config_line;

// The start of the next word.
const char *skip_word(const char *text);

// Cuts a command's "-m 16 --transA T --bias_vector" into pairs.
void record_add_flags(Record *record, char *text);
const char *command_joint(const char *text, const char *next);
// Makes pairs of a one-line "{M: 16, transA: T}". Free the tree after the pairs' last use.
void record_add_flow_map(Record *record, const char *text, YamlTree *tree);

#endif
