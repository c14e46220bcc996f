// What the expressions of operations and families need, once they are printed as C. Overflow,
// division by zero and a launch that no device allows all set `failed`.
#ifndef GFXTUNE_RUNTIME_SCOPE_H
#define GFXTUNE_RUNTIME_SCOPE_H

#include "export/runtime/choose.h"
#include "family/calling.h"

// A zeroed member of a problem means its default. Where 0 is the value you mean, write this.
#define GFXTUNE_ZERO INT64_MIN

enum { GFXTUNE_SLOTS = 72, GFXTUNE_DERIVED = 48, GFXTUNE_TRAITS = 7 };
enum { GFXTUNE_LAUNCHES = 4, GFXTUNE_MAPS = 5, GFXTUNE_PASSED = 64 };
enum { GFXTUNE_CU_COUNT, GFXTUNE_WAVE_SIZE, GFXTUNE_SHARED_LIMIT };

typedef struct {
    int64_t slots[GFXTUNE_SLOTS]; // the problem's fields; a real number as its bits
    int64_t derived[GFXTUNE_DERIVED];
    int64_t traits[GFXTUNE_TRAITS];     // the device's
    int64_t key[1 + 2 * GFXTUNE_SLOTS]; // the device, then each slot off its default and its value
    uint64_t features;                  // a bit for each of those slots, and for each special case
    int key_length, failed;
} gfxtune_scope;

typedef struct {
    int entry;
    int64_t grid[3], block[3], shared_bytes, overlaps;
} gfxtune_launch;

// A tensor as TMA sees it: an argument, or the part of the workspace at an offset.
typedef struct {
    int argument; // -1 when the map is not used
    int64_t workspace_offset, element_bytes, swizzle_bytes, extents[3], strides[2], box[3];
    int64_t images, layers, first[3], last[3], steps[3]; // with images, a box is of windows on them
} gfxtune_map;

// One of a launch's `arguments`: its word, plus the pointer at its source unless that is -1.
typedef struct {
    int launch, source;
    int64_t word;
} gfxtune_passed;

typedef struct {
    int64_t workspace_bytes, clear_bytes;
    int launch_count, map_count;
    int is_unlikely; // it can run the problem, but is not worth choosing for it
    gfxtune_launch launches[GFXTUNE_LAUNCHES];
    gfxtune_map maps[GFXTUNE_MAPS];
    gfxtune_output output;
    int passed_count;
    gfxtune_passed passed[GFXTUNE_PASSED];
} gfxtune_plan;

// To the launch that is added next.
static inline void gfxtune_pass(gfxtune_plan *plan, int source, int64_t word) {
    gfxtune_passed passed = {plan->launch_count, source, word};
    plan->passed[plan->passed_count++] = passed;
}

static inline int gfxtune_require(gfxtune_scope *s, int condition) {
    if (!condition)
        s->failed = 1;
    return condition;
}

static inline int64_t gfxtune_within(gfxtune_scope *s, int64_t value, int64_t least, int64_t most) {
    return gfxtune_require(s, value >= least && value <= most) ? value : least;
}

static inline int64_t gfxtune_add(gfxtune_scope *s, int64_t a, int64_t b) {
    return gfxtune_require(s, b < 0 ? a >= INT64_MIN - b : a <= INT64_MAX - b) ? a + b : 0;
}

static inline int64_t gfxtune_subtract(gfxtune_scope *s, int64_t a, int64_t b) {
    return gfxtune_require(s, b < 0 ? a <= INT64_MAX + b : a >= INT64_MIN + b) ? a - b : 0;
}

static inline int64_t gfxtune_multiply(gfxtune_scope *s, int64_t a, int64_t b) {
#ifdef __GNUC__
    int64_t product;
    gfxtune_require(s, !__builtin_mul_overflow(a, b, &product));
    return product;
#else
    double product = (double)a * (double)b;
    return gfxtune_require(s, product < 9.2e18 && product > -9.2e18) ? a * b : 0;
#endif
}

static inline int64_t gfxtune_divide(gfxtune_scope *s, int64_t a, int64_t b) {
    return gfxtune_require(s, b != 0 && a != INT64_MIN) ? a / b : 0;
}

static inline int64_t gfxtune_remainder(gfxtune_scope *s, int64_t a, int64_t b) {
    return gfxtune_require(s, b != 0 && a != INT64_MIN) ? a % b : 0;
}

static inline int64_t gfxtune_divide_up(gfxtune_scope *s, int64_t a, int64_t b) {
    return gfxtune_require(s, b != 0 && a != INT64_MIN) ? a / b + (a % b != 0 && (a ^ b) >= 0) : 0;
}

static inline int64_t gfxtune_multiple(gfxtune_scope *s, int64_t a, int64_t b) {
    return gfxtune_multiply(s, gfxtune_divide_up(s, a, b), b);
}

static inline int64_t gfxtune_least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t gfxtune_most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t gfxtune_has_bit(int64_t mask, int64_t bit) {
    return bit >= 0 && bit < 64 && (uint64_t)mask >> bit & 1;
}

static inline int64_t gfxtune_is_whole(double value) {
    return !(value < 9e18 && value > -9e18) || (double)(int64_t)value == value;
}

static inline double gfxtune_finite(gfxtune_scope *s, double value) {
    return gfxtune_require(s, (gfxtune_bits_of(value) >> 52 & 0x7ff) != 0x7ff) ? value : 0;
}

static inline int64_t gfxtune_not_whole(gfxtune_scope *s) {
    return gfxtune_require(s, 0);
}

// A field with a value for each axis ends with zeros.
static inline int64_t gfxtune_axis(const gfxtune_scope *s, int slot, int length, int64_t axis) {
    return axis >= 0 && axis < length ? s->slots[slot + axis] : 0;
}

static inline int64_t gfxtune_axis_count(const gfxtune_scope *s, int slot, int length) {
    int count = 0;
    for (int i = 0; i < length; i++)
        count += s->slots[slot + i] != 0;
    return count;
}

static inline int64_t gfxtune_volume(gfxtune_scope *s, int slot, int length) {
    int64_t volume = 1;
    for (int i = 0; i < length; i++)
        volume = s->slots[slot + i] ? gfxtune_multiply(s, volume, s->slots[slot + i]) : volume;
    return volume;
}

static inline void gfxtune_check_slots(gfxtune_scope *s, int slot, int length, int64_t used,
                                       int64_t least) {
    gfxtune_require(s, used > 0);
    for (int i = 0; i < length; i++)
        gfxtune_within(s, s->slots[slot + i], i < used ? least : 0,
                       i < used ? INT64_C(1) << 53 : 0);
}

static inline void gfxtune_set(gfxtune_scope *s, int slot, int64_t value, int64_t fallback) {
    s->slots[slot] = value;
    if (value != fallback) {
        s->features |= UINT64_C(1) << slot;
        s->key[s->key_length++] = slot;
        s->key[s->key_length++] = value;
    }
}

static inline void gfxtune_take(gfxtune_scope *s, int slot, int64_t member, int64_t fallback) {
    if (member)
        gfxtune_set(s, slot, member == GFXTUNE_ZERO ? 0 : member, fallback);
    else
        s->slots[slot] = fallback;
}

static inline void gfxtune_take_real(gfxtune_scope *s, int slot, double member, double fallback) {
    int64_t bits = gfxtune_bits_of(member);
    if (bits == gfxtune_bits_of((double)GFXTUNE_ZERO))
        bits = GFXTUNE_ZERO;
    else if (!(bits & INT64_MAX))
        bits = 0;
    gfxtune_take(s, slot, bits, gfxtune_bits_of(fallback));
}

// Spaces do not count. Plain "acc" is 0, as are the gate "none" and no text.
static inline int64_t gfxtune_epilogue_hash(const char *text) {
    const uint64_t start = UINT64_C(0xcbf29ce484222325), prime = UINT64_C(0x100000001b3);
    uint64_t hash = start;
    if (text && strcmp(text, "none") == 0)
        return 0;
    for (; text && *text; text++)
        if ((unsigned char)*text > ' ')
            hash = (hash ^ (unsigned char)*text) * prime;
    if (hash == start || hash == (((start ^ 'a') * prime ^ 'c') * prime ^ 'c') * prime)
        return 0;
    return (int64_t)(hash >> 1);
}

// The tighter of AMD's and NVIDIA's limits.
static inline void gfxtune_check_launch(gfxtune_scope *s, const gfxtune_launch *launch) {
    int64_t threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        threads *= gfxtune_within(s, launch->block[axis], 1, 1024);
        gfxtune_within(s, launch->grid[axis], 1, axis ? 65535 : INT32_MAX);
    }
    gfxtune_within(s, launch->shared_bytes, 0, s->traits[GFXTUNE_SHARED_LIMIT]);
    gfxtune_within(s, launch->overlaps, 0, 1);
    if (!s->failed)
        gfxtune_require(s, threads <= 1024 && launch->grid[0] * launch->block[0] <= UINT32_MAX);
}

// The limits of Hopper's TMA.
static inline void gfxtune_check_map(gfxtune_scope *s, const gfxtune_map *map,
                                     int64_t workspace_bytes) {
    int64_t element = gfxtune_within(s, map->element_bytes, 1, 8);
    int64_t swizzle = gfxtune_within(s, map->swizzle_bytes, 16, 128);
    gfxtune_require(s, !(element & (element - 1)) && !(swizzle & (swizzle - 1)));
    gfxtune_within(s, map->workspace_offset, -1, workspace_bytes - 1);
    for (int axis = 0; axis < 3; axis++) {
        gfxtune_within(s, map->extents[axis], 1, INT32_MAX);
        gfxtune_within(s, map->box[axis], 1, 256);
    }
    gfxtune_within(s, map->images, 0, INT32_MAX);
    int64_t reach = gfxtune_within(s, map->layers, 0, INT32_MAX) ? 16 : 128;
    for (int axis = 0; axis < 2; axis++)
        gfxtune_within(s, map->strides[axis], 0, (INT64_C(1) << 40) / element - 1);
    for (int axis = 0; axis < 3; axis++) {
        gfxtune_within(s, map->first[axis], -reach, reach - 1);
        gfxtune_within(s, map->last[axis], -reach, reach - 1);
        gfxtune_within(s, map->steps[axis], 1, 8);
    }
}

#endif
