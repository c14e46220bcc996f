// An operation is a field table and a few functions. Everything else is driven by the table.
#ifndef GFXTUNE_OPS_OP_H
#define GFXTUNE_OPS_OP_H

#include "expr/expr.h"
#include "ops/tensor.h"

// A field has one slot for its value, or one for each axis. The last slot is the counter `axis`.
enum { MAX_FIELDS = 40, MAX_SLOTS = 72, AXIS_SLOT = MAX_SLOTS - 1 };

typedef struct Problem Problem;

typedef struct {
    const char *name;
    int number;
    const char *symbol; // its name in expressions and headers, where `name` would be ambiguous
} Word;

typedef enum {
    FIELD_INTEGER,
    FIELD_REAL,
    FIELD_WORD,
    FIELD_BOOLEAN,
    FIELD_AXES,
    FIELD_EPILOGUE, // its slot holds a hash of the text, and 0 for plain `acc`
} FieldKind;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that reads best
typedef struct {
    const char *name;
    FieldKind kind;
    const char *fallback; // the default, as an expression over earlier fields; NULL if required
    int64_t least;        // an integer's
    const Word *words;    // ends with a NULL name
    const char *help;
    int most_axes;
    const char *axis_count; // an expression; `fallback` then gives the value for `axis`
    bool opt_in;            // when it is not the default, a family must list it in `handles`
    bool is_new;            // newer than format 1: views put it last, and descriptors may hide it
    const char *fallback_in_words; // for the help, where the expression would not do
} Field;

// A value derived from the fields, for use in expressions.
typedef struct {
    const char *name, *expression;
} Definition;

// Every list ends with a NULL name.
typedef struct {
    const char *name;
    const Field *fields; // in canonical order
    const Definition *definitions;
    const char *const *compiled;  // fields and definitions that kernels get as GFXTUNE_ macros
    const char *const *arguments; // the members of the kernels' struct: tensors, workspace, fields
    // Refuses a problem that cannot exist, through problem_refuse.
    bool (*validate)(Problem *problem, Error *error);
    int (*tensors)(const Problem *problem, Tensor tensors[MAX_TENSORS]);
    double (*flops)(const Problem *problem);
} OpTable;

// A table with its expressions parsed. The slots are the scope's variables.
typedef struct {
    const char *name;
    const OpTable *table;
    const Field *fields;
    int field_count;
    int slots[MAX_FIELDS + 1]; // each field's first
    Expr *fallbacks[MAX_FIELDS], *axis_counts[MAX_FIELDS];
    Scope scope;
} Op;

// NULL past the last.
const Op *op_at(size_t index);
const Op *op_find(const char *name, Error *error);
// -1 when there is no such field. `error` may be NULL.
int op_field(const Op *op, const char *name, Error *error);
const char *word_name(const Word *words, int64_t number);

extern const Word input_dtypes[], output_dtypes[];

// The fields that every operation has, after its own.
#define COMMON_FIELDS                                                                              \
    {"dtype", FIELD_WORD, "f32", .words = input_dtypes, .help = "type of the inputs"},             \
        {"out",                                                                                    \
         FIELD_WORD,                                                                               \
         "dtype == i8 ? i32 : dtype == f8 ? bf16 : dtype",                                         \
         .words = output_dtypes,                                                                   \
         .help = "type of the output",                                                             \
         .fallback_in_words = "as dtype; i32 for i8, bf16 for f8"},                                \
        {"align", FIELD_INTEGER, "16", .least = 1,                                                 \
         .help = "bytes to which the pointers are aligned"}

#endif
