// A kernel family, as its descriptor gives it.
#ifndef GFXTUNE_PROVIDER_FAMILY_H
#define GFXTUNE_PROVIDER_FAMILY_H

#include "backend/backend.h"
#include "base/digest.h"
#include "ops/problem.h"

enum { MAX_PARAMETERS = 24, MAX_LAUNCHES = 4, MOST_COMBINATIONS = 1000000 };

// A family's variables are the operation's slots, then the device's, then its parameters.
enum {
    VARIABLE_CU_COUNT = MAX_SLOTS,
    VARIABLE_WAVE_SIZE,
    VARIABLE_SHARED_LIMIT,
    VARIABLE_SIMD_BYTES,
    VARIABLE_MATRIX_DTYPES,
    FIRST_PARAMETER,
    VARIABLE_COUNT = FIRST_PARAMETER + MAX_PARAMETERS
};

typedef struct {
    char *name;
    int64_t *values;
    size_t count;
    int64_t unnamed; // the value that instance names leave out, or -1
} Parameter;

// Absent expressions are NULL.
typedef struct {
    char *entry;
    Expr *when, *grid[3], *block[3], *shared_bytes;
} LaunchRule;

typedef struct {
    char *name, *path;
    const Op *op;
    bool for_gpu;
    Strings archs, handles;
    Text source;
    Digest source_digest, digest; // the second covers the descriptor too

    Scope scope;
    Parameter parameters[MAX_PARAMETERS];
    int parameter_count;
    Expr *valid, *supports, *workspace_bytes, *clear_bytes;
    LaunchRule launches[MAX_LAUNCHES];
    int launch_count;
} Family;

typedef struct {
    Family **items;
    size_t count;
} Families;

// Adds the family of every descriptor in the folder. Names must be unique within the list.
bool families_read(Families *families, const char *folder, Error *error);
void families_free(Families *families);

#endif
