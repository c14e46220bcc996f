// One workload file while it is read, and the formats that it may have.
#ifndef GFXTUNE_WORKLOAD_WORKLOAD_SOURCE_H
#define GFXTUNE_WORKLOAD_WORKLOAD_SOURCE_H

#include "workload/input.h"
#include "workload/spelling.h"
#include "workload/workload.h"

enum { MOST_REMARKS = 64, MOST_MALFORMED_SHOWN = 100 };

typedef enum { REMARK_NOT_TUNABLE, REMARK_LEFT_OUT, REMARK_ASSUMED, REMARK_IGNORED } RemarkKind;

typedef struct {
    RemarkKind kind;
    char text[200];
    int64_t records;    // 0 when it concerns the whole file
    int64_t first_line; // 0 in a file without lines
} Remark;

// What became of the file's records.
typedef struct {
    int64_t tunable, not_tunable, malformed, other_lines;
    Remark remarks[MOST_REMARKS + REMARK_IGNORED + 1];
    size_t remark_count;
} Summary;

// Adds the remark unless it is there. The result stays in place.
Remark *summary_remark(Summary *summary, RemarkKind kind, int64_t line, const char *format, ...)
    PRINTF_LIKE(4);
void summary_print(const Summary *summary, const char *file);

// All that one record added to the counts, so that its repeats need no parsing.
typedef struct {
    int64_t *counter, amount;
} Increment;

typedef struct {
    Increment *increments;
    size_t count;
} Journal;

// What the files of one command have used, against the limits.
typedef struct {
    int64_t expanded_problems, imports;
    Error no_problem; // why the last file that gave none did not
} Usage;

typedef struct Source {
    Workloads *workloads;
    Settings *settings;
    Usage *usage;
    const struct Source *importer; // the sweep that names this file, or NULL
    const char *workload;
    const char *prefix; // of every record's name; may be empty
    int64_t repeats;    // multiplies every count
    bool must_be_model;

    const char *path;            // NULL for a model that is written out in a sweep
    const Node *named;           // where a sweep names this file or writes it out, or NULL
    const struct Format *format; // NULL to tell it from the content
    Input input;
    Summary summary;
    Journal *journal;   // may be NULL
    WorkloadStep *step; // takes the problems too; may be NULL
} Source;

typedef struct Format {
    const char *name;
    bool is_model;
    // From the head of the file alone.
    bool (*recognises)(const Source *source);
    bool (*read)(Source *source, Error *error);
} Format;

// In the order in which they are tried. Ends with NULL.
extern const Format *const formats[];

// The entry of a tsearch tree that equals `key`. If there is none, a copy of the key becomes it.
void *intern(void **index, const void *key, size_t size, comparison_fn_t compare, bool *is_new);

// The file itself, or the config.json of a model's folder. The caller frees it.
char *workload_file(const char *path);
// The file's name without its extension, or the folder of a config.json. The caller frees it.
char *workload_name(const char *path);
// Set the members down to `format`, and zero the rest.
bool source_read(Source *source, Error *error);
// The same for a model whose config.json is written out in a sweep.
bool source_read_inline_model(Source *source, const Node *config, Error *error);

// Takes a finished problem. Fails only at a limit.
bool source_add(Source *source, const Problem *problem, const char *name, const char *origin,
                int64_t count, Error *error);
// The problems that follow, until the next call, are one forward pass of the model. A pass that is
// known already takes no more.
void source_begin_step(Source *source, const ModelOptions *options, int64_t tokens);
void source_count(Source *source, int64_t *counter, int64_t amount);
// To be called before a small file is expanded into this many problems.
bool source_reserve(Source *source, int64_t problems, Error *error);
// Something about the whole file that its summary must say.
#define source_remark(source, kind, ...) summary_remark(&(source)->summary, kind, 0, __VA_ARGS__)

#endif
