// A 2-D NCHW pool with one deliberate fault, which the file that includes this one names as FAULT.
#include <gfxtune/kernel.h>

enum {
    CORRECT,
    DROPS_LAST_TAP,
    DROPS_FIRST_TAP,
    PADS_WRONG_SIDE,
    CLAMPS_DILATED_START,
    LAST_TIE_WINS,
    MISTAKES_NAN_MODE,
    STARTS_FROM_ZERO,
    STARTS_FROM_LOWEST_FINITE,
    STARTS_WITH_INDEX_ZERO,
    INDEXES_WITHIN_WINDOW,
    DIVIDES_BY_WINDOW,
    MISTAKES_COUNT_PAD,
    TRUNCATES,
};

static int fault = FAULT;

typedef struct {
    float value;
    int32_t index, seen, divisor;
} Pooled;

static void take_larger(Pooled *pooled, float value, int32_t index) {
    bool propagates = GFXTUNE_PROPAGATE_NAN != (fault == MISTAKES_NAN_MODE);
    bool wins = value > pooled->value || (fault == LAST_TIE_WINS && value == pooled->value) ||
                (propagates && gfxtune_is_nan(value) && !gfxtune_is_nan(pooled->value));
    if (wins || (!pooled->seen && fault != STARTS_WITH_INDEX_ZERO))
        pooled->index = index;
    pooled->value = wins ? value : pooled->value;
}

static int64_t position(const gfxtune_pool_args *p, int axis, int64_t out, int64_t tap) {
    int64_t start = out * p->stride[axis] - (fault == PADS_WRONG_SIDE ? p->pad_end : p->pad)[axis];
    return (fault == CLAMPS_DILATED_START ? gfxtune_max(start, 0) : start) +
           tap * p->dilation[axis];
}

static float start_value(void) {
    if (GFXTUNE_MODE == GFXTUNE_AVG || fault == STARTS_FROM_ZERO)
        return 0;
    return fault == STARTS_FROM_LOWEST_FINITE ? -__FLT_MAX__ : -__builtin_inff();
}

static Pooled pool_window(const gfxtune_pool_args *p, int64_t plane, int64_t row, int64_t column) {
    Pooled pooled = {start_value(), 0, 0, 0};
    int64_t taps = p->window[0] * p->window[1];
    for (int64_t tap = fault == DROPS_FIRST_TAP; tap < taps - (fault == DROPS_LAST_TAP); tap++) {
        int64_t y = position(p, 0, row, tap / p->window[1]),
                x = position(p, 1, column, tap % p->window[1]), pixel = y * p->size[1] + x;
        bool inside = y >= 0 && y < p->size[0] && x >= 0 && x < p->size[1];
        bool padded = y < p->size[0] + p->pad_end[0] && x < p->size[1] + p->pad_end[1];
        bool counts_pad = GFXTUNE_COUNT_PAD != (fault == MISTAKES_COUNT_PAD);
        pooled.divisor += fault == DIVIDES_BY_WINDOW || (counts_pad ? padded : inside);
        if (!inside)
            continue;
        float value = (float)gfxtune_read_in(p->a, plane * p->size[0] * p->size[1] + pixel);
        if (GFXTUNE_MODE == GFXTUNE_AVG)
            pooled.value += value;
        else
            take_larger(&pooled, value, (int32_t)(fault == INDEXES_WITHIN_WINDOW ? tap : pixel));
        pooled.seen++;
    }
    return pooled;
}

GFXTUNE_KERNEL void kernel(gfxtune_pool_args p) {
    int64_t height = p.out_size[0], width = p.out_size[1];
    for (int64_t i = 0; i < p.n * p.c * height * width; i++) {
        Pooled pooled = pool_window(&p, i / width / height, i / width % height, i % width);
        float value = pooled.value / (float)(GFXTUNE_MODE == GFXTUNE_AVG ? pooled.divisor : 1);
        gfxtune_write_out(p.out, i, fault == TRUNCATES ? (float)(int32_t)value : value);
        if (GFXTUNE_INDICES)
            p.indices[i] = pooled.index;
    }
}
