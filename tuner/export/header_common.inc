#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A zeroed member of a problem means its default. Where 0 is the value you mean, write this. */
#define GFXTUNE_ZERO INT64_MIN

typedef struct {
    const char *instance; /* NULL when the table has no answer */
    int exact;            /* this very problem was tuned */
    double time_us;
    size_t workspace_bytes;
    const char *provider;
} gfxtune_match;

typedef struct {
    const char *arch;
    int cu_count;
    int reported_count; /* on RDNA the runtime counts pairs of compute units */
    const char *name;
} gfxtune_device_row;

typedef struct {
    int instance;
    double time_us;
    size_t workspace_bytes;
} gfxtune_solution;

static inline int64_t gfxtune_integer_or(int64_t member, int64_t fallback) {
    return member == GFXTUNE_ZERO ? 0 : member != 0 ? member : fallback;
}

static inline int64_t gfxtune_real_bits(double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double gfxtune_real_or(double member, double fallback) {
    int64_t bits = gfxtune_real_bits(member);
    if (bits == gfxtune_real_bits((double)GFXTUNE_ZERO))
        return 0;
    return (bits & INT64_MAX) != 0 ? member : fallback;
}

static inline int64_t gfxtune_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* A member with a value for each axis ends with zeros. */
static inline int64_t gfxtune_at(const int64_t *values, int length, int64_t axis) {
    return axis >= 0 && axis < length ? values[axis] : 0;
}

static inline int gfxtune_axes(const int64_t *values, int length) {
    int count = 0;
    for (int i = 0; i < length; i++)
        count += values[i] != 0;
    return count;
}

/* Spaces do not count. Plain "acc" is 0, as is no epilogue. */
static inline int64_t gfxtune_epilogue_hash(const char *text) {
    const uint64_t start = UINT64_C(0xcbf29ce484222325), prime = UINT64_C(0x100000001b3);
    uint64_t hash = start;
    for (; text && *text; text++)
        if (*text != ' ')
            hash = (hash ^ (unsigned char)*text) * prime;
    if (hash == start || hash == (((start ^ 'a') * prime ^ 'c') * prime ^ 'c') * prime)
        return 0;
    return (int64_t)(hash >> 1);
}

/* The place of `key` among `count` sorted keys of `width` numbers each, or -1. */
static inline ptrdiff_t gfxtune_search(const int64_t *keys, size_t count, size_t width,
                                       const int64_t *key) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2, i = 0;
        const int64_t *row = keys + middle * width;
        while (i < width && row[i] == key[i])
            i++;
        if (i == width)
            return (ptrdiff_t)middle;
        if (row[i] < key[i])
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}
