// The kinds of record that a log may hold, among any other output.
#ifndef GFXTUNE_WORKLOAD_LOGS_LOG_H
#define GFXTUNE_WORKLOAD_LOGS_LOG_H

#include "workload/record.h"

enum { SHORTEST_MARKER = 5 };

typedef struct {
    const char *marker; // in lower case; lines without it are not looked at
    // A pattern that matches where the record starts, but not a mere mention of the marker.
    const char *start;
    // `text` runs from there to the end of the line, or to the next record.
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
char *skip_word(const char *text);

// A command ends at the shell's next one, or at a quote or bracket that was opened before it.
#define COMMAND_ENDS "\"'`);|<&\\"
// Cuts a command's "-m 16 --transA T --bias_vector" into pairs.
void record_add_flags(Record *record, char *text);
// Refuses a command that was cut. A logged one has one of the options in `ending` near its end. For
// a typed one that is NULL.
void record_check_end(Record *record, const char *ending);
const char *command_joint(const char *text, const char *next);
// Makes pairs of a one-line "{M: 16, transA: T}". They last as long as the zeroed `tree`.
void record_add_flow_map(Record *record, const char *text, YamlTree *tree);

// A long log says a few things very often. This remembers what each record added to the counts, in
// bounded memory, so that a repeat costs one hash. It starts zeroed.
typedef struct {
    struct Repeat *slots;
    size_t count, increments;
} Repeats;

// Takes over the journal, and leaves it empty.
void repeats_remember(Repeats *repeats, uint64_t hash, Journal *journal);
// False if the record has to be parsed.
bool repeats_replay(const Repeats *repeats, uint64_t hash);
void repeats_free(Repeats *repeats);

#endif
