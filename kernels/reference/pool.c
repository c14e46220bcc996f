// The reference pooling, and the inputs that trip a careless maximum.
#include "images.h"
#include "tolerance.h"

typedef gfxtune_pool_args Arguments;

typedef struct {
    gfxtune_reference_header header;
    Arguments p;
} Reference;

typedef struct {
    Point point;
    int64_t channel;
} Site;

GFXTUNE_INLINE Site site_of(const Arguments *p, const int64_t *extents, int64_t index) {
    int64_t pixels = area(extents), image = index / pixels / p->c,
            within = index - image * pixels * p->c;
    Site site = {point_of(CHANNELS_LAST ? within / p->c : within % pixels, extents),
                 CHANNELS_LAST ? within % p->c : within / pixels};
    site.point.outer = image;
    return site;
}

// Patches two windows wide take turns: negative with some NaN, mixed signs, only NaN and -inf,
// negative, only NaN, only -inf, and mixed again. With so few values, ties are everywhere. Two
// kinds peak at an end of the plane, or a large window would hardly miss a tap that is dropped
// there.
GFXTUNE_INLINE double planted(const Arguments *p, Site site, int64_t index, double sign) {
    int64_t patch = site.point.outer * p->c + site.channel;
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_SPATIAL_AXES; axis++)
        patch += site.point.at[axis] / (2 * p->window[axis] * p->dilation[axis]);
    uint32_t dice = (uint32_t)(((uint64_t)index * 0x9e3779b97f4a7c15U) >> 59);
    double nan = gfxtune_bits_float(0x7fc00000), size = 1 + dice % 3, negative = sign - 2 - size;
    int64_t pixel = pixel_of(p->size, site.point);
    double kinds[] = {dice < 3 ? nan : negative,
                      sign * size,
                      sign > 0 ? nan : -infinity(),
                      pixel == area(p->size) - 1 ? -1 : negative,
                      nan,
                      -infinity(),
                      pixel == 0 ? 4 : sign * size};
    double value = 0;
    GFXTUNE_UNROLL
    for (int kind = 0; kind < 7; kind++)
        value = kind == patch % 7 ? kinds[kind] : value;
    return value;
}

GFXTUNE_KERNEL void prepare(Reference r) {
    const Arguments *p = &r.p;
    if (GFXTUNE_MODE != GFXTUNE_MAX || r.header.init != GFXTUNE_INIT_INTEGER)
        return;
    GFXTUNE_PARALLEL {
        GFXTUNE_EACH (i, p->n * p->c * area(p->size)) {
            gfxtune_store_wide((void *)p->a, i, GFXTUNE_DTYPE,
                               planted(p, site_of(p, p->size, i), i, read_exactly(p->a, i)));
        }
    }
}

GFXTUNE_INLINE bool is_within_padding(const Arguments *p, Point point) {
    bool within = true;
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_SPATIAL_AXES; axis++)
        within &= point.at[axis] < p->size[axis] + p->pad_end[axis];
    return within;
}

GFXTUNE_INLINE void expect(const Reference *r, int64_t index, int64_t outputs) {
    const Arguments *p = &r->p;
    Site site = site_of(p, p->out_size, index);
    double sum = 0, largest = 0;
    int64_t count = 0, divisor = 0, where = 0;
    for (int64_t tap = 0; tap < area(p->window); tap++) {
        Point in = tapped(site.point, point_of(tap, p->window), p->stride, p->dilation, p->pad);
        divisor += GFXTUNE_COUNT_PAD ? is_within_padding(p, in) : is_within(p->size, in);
        if (!is_within(p->size, in))
            continue;
        double value =
            read_exactly(p->a, offset_in(CHANNELS_LAST, p->size, p->c, in, site.channel));
        sum += value;
        value = gfxtune_is_nan(value) && !GFXTUNE_PROPAGATE_NAN ? -infinity() : value;
        if (count++ == 0 || (!gfxtune_is_nan(largest) && !(value <= largest))) {
            largest = value;
            where = pixel_of(p->size, in);
        }
    }
    if (GFXTUNE_MODE == GFXTUNE_MAX) {
        expect_exactly(&r->header, index, GFXTUNE_OUT, largest);
    } else {
        double scale = GFXTUNE_DTYPE == GFXTUNE_I8 ? 128 : 1;
        expect_near(&r->header, index,
                    rounded(sum / (double)divisor,
                            scale * rounding_error(count, sum / scale) / (double)divisor));
    }
    if (GFXTUNE_INDICES)
        expect_exactly(&r->header, outputs + index, GFXTUNE_I32, (double)where);
}

GFXTUNE_KERNEL void reference(Reference r) {
    int64_t outputs = r.p.n * r.p.c * area(r.p.out_size);
    GFXTUNE_PARALLEL {
        GFXTUNE_EACH (i, outputs) {
            expect(&r, i, outputs);
        }
    }
}
