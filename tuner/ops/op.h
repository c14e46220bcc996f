// An operation is a set of tables: its fields, the rules that they must obey, its tensors and its
// kernels' arguments. Sweeps, help, views, the lookup header and bundles all follow from them. Each
// file operations/NAME.c defines NAME_operation, and the build lists them.
#ifndef GFXTUNE_OPS_OP_H
#define GFXTUNE_OPS_OP_H

#include "expr/expr.h"
#include "ops/tensor.h"

// A field has one slot for its value, or one for each axis. The last slot is the counter `axis`.
enum { MAX_FIELDS = 48, MAX_SLOTS = 72, AXIS_SLOT = MAX_SLOTS - 1 };
enum { MAX_ARGUMENTS = 128, MAX_RULE_OPERANDS = 16, MAX_SPECIAL_CASES = 8, WORK_SIZES = 5 };

typedef struct Problem Problem;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that reads best
typedef struct {
    const char *name;
    int number;
    const char *symbol; // its name in expressions and headers, where `name` would be ambiguous
    bool is_new;        // newer than its field, so a family must list it in `handles`
} Word;

typedef enum {
    FIELD_INTEGER,
    FIELD_REAL,
    FIELD_WORD,
    FIELD_BOOLEAN,
    FIELD_AXES,
    FIELD_EPILOGUE, // or a gate: its slot holds a hash of the text, and 0 for the default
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
    bool is_block;          // two axes that are both given, or `none`
    bool is_gate;           // an epilogue over g and u
    int operand;            // it describes this operand of the epilogue, counted from 1
    const char *fallback_in_words; // for the help, where the expression would not do
} Field;

// A value derived from the fields, for use in expressions.
typedef struct {
    const char *name, *expression;
} Definition;

// What a problem must obey to exist. The tuner tests these in order, and the header prints them.
// Arithmetic that overflows breaks the rule.
typedef struct {
    const char *field;      // to blame
    const char *condition;  // or the name of the predicate
    const char *message;    // {an expression} in it stands for its value
    const char *axis_count; // if given, it is tested for this many values of `axis`
    int (*predicate)(const int64_t *values, int count); // one of predicates.h
    const char *operands[MAX_RULE_OPERANDS];
} ValidityRule;

#define PREDICATE_RULE(field, function, message, axis_count, ...)                                  \
    {                                                                                              \
        field, #function, message, axis_count, function, {                                         \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

typedef struct {
    const char *name;
    TensorRole role;
    const char *dtype; // an expression, as is the next
    const char *used;  // NULL if always
    TensorFill fill;
    int operand; // it is used if the epilogue names this operand, counted from 1
} TensorRow;

// Every list ends with a NULL name.
typedef struct {
    const char *name;
    int rank;            // its place in lists; those without one follow, by name
    const Field *fields; // in canonical order
    const Definition *definitions;
    const ValidityRule *rules;
    const TensorRow *tensors;     // in the order of a bundle's buffers
    const char *const *compiled;  // fields and definitions that kernels get as GFXTUNE_ macros
    const char *const *arguments; // the members of the kernels' struct: tensors, workspace, fields
    // For the chooser, the work as a batch of products: rows, columns, depth, products and the
    // bytes of a load.
    const char *work[WORK_SIZES];
    // A user's family is chosen only for what it was verified on: fields off their defaults, and
    // these conditions.
    const char *special_cases[MAX_SPECIAL_CASES];
    // Sets the view of each tensor that is used, and of the first output.
    void (*shape)(const Problem *problem, Tensor *tensors);
    double (*flops)(const Problem *problem);
    // Where the work follows a routing. The first writes each tensor of FILL_ROUTING; routing 0 is
    // the one that is timed. The second lowers, from 1, the share of each tensor that it touches.
    void (*route)(const Problem *problem, int number, int32_t *const *values);
    void (*touched_shares)(const Problem *problem, double *shares);
} OpTable;

typedef struct {
    const ValidityRule *rule;
    Expr *axis_count, *terms[MAX_RULE_OPERANDS]; // the condition, or the predicate's operands
    int term_count;
} ParsedRule;

// Where one eight-byte member of the kernels' struct comes from.
typedef struct {
    enum { FROM_TENSOR, FROM_WORKSPACE, FROM_SLOT, FROM_DEFINITION } from;
    int index; // of the tensor, the slot or the definition
    const char *name;
} ArgumentSource;

// A table with its expressions parsed. The slots are the scope's variables.
typedef struct {
    const char *name;
    const OpTable *table;
    const Field *fields;
    int field_count;
    int slots[MAX_FIELDS + 1]; // each field's first
    Expr *fallbacks[MAX_FIELDS], *axis_counts[MAX_FIELDS];
    Scope scope;
    ParsedRule *rules;
    size_t rule_count;
    int tensor_count;
    Expr *tensor_dtypes[MAX_TENSORS], *tensor_uses[MAX_TENSORS];
    ArgumentSource arguments[MAX_ARGUMENTS];
    int argument_count;
    Expr *work[WORK_SIZES], *special_cases[MAX_SPECIAL_CASES];
    int special_case_count;
    Expr *signature[2 * MAX_FIELDS]; // all that compiled code may depend on
    int signature_length;
} Op;

// NULL past the last.
const Op *op_at(size_t index);
const Op *op_find(const char *name, Error *error);
// -1 when there is no such field. `error` may be NULL.
int op_field(const Op *op, const char *name, Error *error);
// The place of one of its definitions among them all, or -1.
int op_definition_place(const Op *op, const Symbol *symbol);
const char *word_name(const Word *words, int64_t number);

// clang-format off
#define FLOAT_WORDS {"f64", GFXTUNE_F64}, {"f32", GFXTUNE_F32}, {"f16", GFXTUNE_F16}, {"bf16", GFXTUNE_BF16}
#define INPUT_WORDS FLOAT_WORDS, {"f8", GFXTUNE_F8}, {"i8", GFXTUNE_I8}
// clang-format on
extern const Word input_dtypes[], output_dtypes[];

// The fields that every operation has, after its own.
#define COMMON_FIELDS_OF(dtypes)                                                                   \
    {"dtype", FIELD_WORD, "f32", .words = (dtypes), .help = "type of the inputs"},                 \
        {"out",                                                                                    \
         FIELD_WORD,                                                                               \
         "dtype == i8 ? i32 : bits(dtype) <= 8 ? bf16 : dtype",                                    \
         .words = output_dtypes,                                                                   \
         .help = "type of the output",                                                             \
         .fallback_in_words = "as dtype; i32 for i8, bf16 for narrower floats"},                   \
        {"align", FIELD_INTEGER, "16", .least = 1,                                                 \
         .help = "bytes to which the pointers are aligned"}
#define COMMON_FIELDS COMMON_FIELDS_OF(input_dtypes)

#endif
