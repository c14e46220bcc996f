// A kernel family: one source, and the parameters and launch rules that its descriptor gives.
#ifndef GFXTUNE_FAMILY_FAMILY_H
#define GFXTUNE_FAMILY_FAMILY_H

#include "backend/backend.h"
#include "base/digest.h"
#include "ops/problem.h"

enum { MAX_PARAMETERS = 24, MAX_LAUNCHES = 4, MAX_TENSOR_MAPS = 5, MOST_COMBINATIONS = 1000000 };
// The `arguments` of all of a plan's launches, of which a frontend may add the last few.
enum { MAX_PASSED = MOST_SEPARATE_ARGUMENTS, SPARE_PASSED = 4 };

// A family's variables are the operation's slots, then the device's, then its parameters.
enum {
    VARIABLE_CU_COUNT = MAX_SLOTS,
    VARIABLE_WAVE_SIZE,
    VARIABLE_SHARED_LIMIT,
    VARIABLE_SIMD_BYTES,
    VARIABLE_MATRIX_DTYPES,
    VARIABLE_SM,
    VARIABLE_TRUSTS_GUESSES, // has no name in descriptors
    FIRST_PARAMETER,
    VARIABLE_COUNT = FIRST_PARAMETER + MAX_PARAMETERS
};

typedef struct {
    char *name;
    int64_t *values;
    size_t count;
    int64_t unnamed; // the value that instance names leave out, or -1
} Parameter;

typedef struct {
    const char *name, *in_c;
    int bytes;
    int64_t (*real_word)(double value); // NULL for an integer
    int64_t least, most;                // of its word
} NumberType;

// One of a kernel's `arguments`.
typedef struct {
    char *text;             // as the descriptor has it
    const NumberType *type; // NULL for a pointer
    int source;  // a pointer's place in the operation's struct; -1 for numbers and `null`
    Expr *value; // the number, or the bytes that are added to the pointer
} ArgumentRule;

// Absent expressions are NULL.
typedef struct {
    char *entry;            // the kernel's name in the compiled code
    char *written_entry;    // as the descriptor has it: `sgemm<BM, 8>`
    Expr **template_values; // the parameters and definitions that it names
    size_t template_value_count;
    Expr *when, *grid[3], *block[3], *shared_bytes, *overlaps;
    ArgumentRule *arguments; // without any, the kernel takes the operation's struct
    size_t argument_count;
} LaunchRule;

// What is done to the output before the first launch. It lies in runs of contiguous elements, which
// repeat along up to two axes.
typedef struct {
    Expr *copies, *clears; // when it starts as C, and when as zeros
    int out, c;            // their places in the operation's struct
    Expr *element_bytes, *run, *counts[2], *strides[2];
} OutputRule;

typedef struct Frontend Frontend;

typedef struct {
    int argument; // the pointer that it describes, unless `workspace_offset` is 0 or more
    Expr *when, *workspace_offset, *element_bytes, *swizzle_bytes;
    Expr *extents[3], *strides[3], *box[3];
    Expr *images, *layers, *first[3], *last[3], *steps[3];
} TensorMapRule;

typedef struct {
    Digest source_digest; // of the code, without its comments
    Digest digest;        // of that, and of all in the descriptor that bears on a result
    char *name, *path;
    Strings sources, include_dirs, flags;
    const Frontend *frontend; // NULL for one source that is written against our headers
    void *loaded;             // the frontend's own
    const Op *op;
    bool for_gpu;
    Strings archs, handles;
    Text source; // flattened, and then with checks of its entries
    size_t flattened_length;

    Scope scope;
    Parameter parameters[MAX_PARAMETERS];
    int parameter_count;
    Expr *valid;        // the instance exists
    Expr *supports;     // it can run the problem
    Expr *assumed;      // and the fields that a kernel is not told of are at their defaults
    Expr *worth_trying; // and it might win
    Expr *tile[3];      // the rows and columns of the output that one work item covers
    Expr *workspace_bytes, *clear_bytes;
    LaunchRule launches[MAX_LAUNCHES];
    int launch_count;
    int argument_count; // of all launches
    OutputRule output;
    TensorMapRule maps[MAX_TENSOR_MAPS];
    int map_count;

    Expr **expressions; // owns all of the above
    size_t expression_count;
} Family;

typedef struct {
    Family **items;
    size_t count;
} Families;

// Adds the family of every descriptor in the folder, or the built-in ones if it is NULL.
// Names must be unique within the list.
bool families_read(Families *families, const char *folder, Error *error);
// Sets the source and the digests of those from `first` on that serve the device.
bool families_load_sources(Families *families, size_t first, const Device *device, Error *error);
void families_free(Families *families);

bool family_serves(const Family *family, const Device *device);

#endif
