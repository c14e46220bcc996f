// What the harness and the kernels of this folder pass each other.
#ifndef GFXTUNE_REFERENCE_HARNESS_ARGUMENTS_H
#define GFXTUNE_REFERENCE_HARNESS_ARGUMENTS_H

#include <gfxtune/view.h>

#define GFXTUNE_CHECK_THREADS 256

// The inputs of a pass of verification. docs/method.md describes them.
typedef enum {
    GFXTUNE_INIT_INTEGER,
    GFXTUNE_INIT_DECIMAL,
    GFXTUNE_INIT_ONES,
    GFXTUNE_INIT_EDGE, // never timed
} gfxtune_init;

// Most edge values of a tensor that is no factor are multiples of this.
#define GFXTUNE_EDGE_UNIT 0x1p-10

// The bits of the allowance of an element that a kernel need not write: minus zero.
#define GFXTUNE_MAY_BE_UNWRITTEN 0x80000000U

// A tie is positive or negative, and its even neighbour is above or below it.
enum { GFXTUNE_TIE_CLASSES = 4 };

typedef struct {
    uint64_t met[GFXTUNE_TIE_CLASSES], missed[GFXTUNE_TIE_CLASSES];
    uint64_t noisy_zeros; // elements that exact arithmetic makes 0, and the kernel did not
} gfxtune_ties;

// Starts zeroed. "First" positions are held inverted, so that the largest value is the first.
typedef struct {
    uint64_t largest_error; // the bits of a double
    uint64_t wrong_count, first_wrong;
    uint64_t stray_count, first_stray; // an address
    uint64_t checksum;
    gfxtune_ties ties;
} gfxtune_findings;

// Each kernel uses a few of these.
typedef struct {
    void *data;
    const void *source;
    gfxtune_view view;
    int64_t first, count;
    int64_t dtype, element_bytes;
    uint64_t poison;
    int64_t init;
    int64_t axis, window, paired, sign;
    const double *expected;
    const float *allowed;
    gfxtune_findings *findings;
} gfxtune_check_args;

// Memory that a launch should have left alone.
typedef struct {
    const void *data;
    int64_t count, element_bytes; // elements of GFXTUNE_RUN_BYTES are summed; others must be poison
    uint64_t poison;
    gfxtune_findings *findings;
} gfxtune_range;

enum { GFXTUNE_RUN_BYTES = 32, GFXTUNE_MOST_RANGES = 34 };

typedef struct {
    int64_t count;
    gfxtune_range ranges[GFXTUNE_MOST_RANGES];
} gfxtune_survey_args;

enum { GFXTUNE_MOST_PACKED = 4 };

// The operation's own arguments follow this in a reference kernel's struct.
typedef struct {
    double *expected; // packed, in the order of the output's axes
    float *allowed;   // how far from it a correct kernel may land
    int64_t init;
    double tolerance; // multiplies the allowance for rounding in a sum
    uint64_t seed;
    // Edge values take several rounds where one launch cannot hold them all. `prepare` writes how
    // many it would like.
    int64_t round, *wanted_rounds;
    int64_t factors_overlap; // some rows or columns of a factor share elements
    // The arguments point at every input in its logical order. These are where `pack` is to write
    // the inputs that kernels take in another order, in the order of the operation's tensors.
    void *packed[GFXTUNE_MOST_PACKED];
} gfxtune_reference_header;

#endif
