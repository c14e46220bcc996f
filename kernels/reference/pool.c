// The reference pooling, and the inputs that trip a careless maximum.
#include "images.h"
#include "tolerance.h"

typedef gfxtune_pool_args Arguments;

typedef struct {
    gfxtune_reference_header header;
    Arguments p;
} Reference;

// Patches two windows wide take turns: negative with some NaN, mixed signs, only NaN and -inf,
// negative, only NaN, only -inf, and mixed again. With so few values, ties are everywhere. Two
// kinds peak at an end of the plane, or a large window would hardly miss a tap that is dropped
// there.
GFXTUNE_INLINE double tie_or_special(const Arguments *p, Site site, int64_t index, double sign) {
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

// A maximum shows that one tap was read: the one that holds it. So windows that do not overlap
// each get a single peak, at a tap that moves on from window to window and from round to round.
// This gives the distance between such windows, and how many there are along an axis.
GFXTUNE_INLINE int64_t peak_spacing(const Arguments *p, int axis) {
    return gfxtune_ceil_div((p->window[axis] - 1) * p->dilation[axis] + 1, p->stride[axis]) *
           p->stride[axis];
}

GFXTUNE_INLINE int64_t peaks_along(const Arguments *p, int axis) {
    return gfxtune_ceil_div(p->out_size[axis] * p->stride[axis], peak_spacing(p, axis));
}

GFXTUNE_INLINE int64_t peak_count(const Arguments *p) {
    int64_t count = p->n * p->c;
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_SPATIAL_AXES; axis++)
        count *= peaks_along(p, axis);
    return count;
}

GFXTUNE_COLD bool is_peak(const Reference *r, Site site) {
    const Arguments *p = &r->p;
    int64_t window = (r->header.round * p->n + site.point.outer) * p->c + site.channel;
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_SPATIAL_AXES; axis++)
        window = window * peaks_along(p, axis) +
                 (site.point.at[axis] + p->pad[axis]) / peak_spacing(p, axis);
    // Steps of a large prime reach every tap, and scatter them if there are too few windows.
    uint64_t taps = (uint64_t)area(p->window);
    Point tap = point_of((int64_t)((uint64_t)window % taps * 2654435761U % taps), p->window);
    bool peak = true;
    GFXTUNE_UNROLL
    for (int axis = 0; axis < GFXTUNE_SPATIAL_AXES; axis++)
        peak &= (site.point.at[axis] + p->pad[axis]) % peak_spacing(p, axis) ==
                tap.at[axis] * p->dilation[axis];
    return peak;
}

GFXTUNE_KERNEL void prepare(Reference r) {
    // In a small window, each tap holds the maximum often enough by chance.
    enum { SMALL_WINDOW = 16 };
    const Arguments *p = &r.p;
    bool has_peaks = r.header.init == GFXTUNE_INIT_EDGE && area(p->window) > SMALL_WINDOW;
    if (GFXTUNE_MODE != GFXTUNE_MAX || (r.header.init != GFXTUNE_INIT_INTEGER && !has_peaks))
        return;
    GFXTUNE_PARALLEL {
        GFXTUNE_EACH (i, p->n * p->c * area(p->size)) {
            Site site = site_of(p->size, p->c, i);
            double value = read_exactly(p->a, i);
            if (has_peaks)
                value = is_peak(&r, site) ? larger_of(magnitude(value), 1) : -magnitude(value);
            else
                value = tie_or_special(p, site, i, value);
            gfxtune_store_wide((void *)p->a, i, GFXTUNE_DTYPE, value);
        }
    }
    ask_for_rounds(&r.header, gfxtune_ceil_div(area(p->window), peak_count(p)));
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
    Site site = site_of(p->out_size, p->c, index);
    Terms terms = {0, 0, 0, 0, 0, false};
    double largest = 0;
    int64_t divisor = 0, where = 0;
    for (int64_t tap = 0; tap < area(p->window); tap++) {
        Point in = tapped(site.point, point_of(tap, p->window), p->stride, p->dilation, p->pad);
        divisor += GFXTUNE_COUNT_PAD ? is_within_padding(p, in) : is_within(p->size, in);
        if (!is_within(p->size, in))
            continue;
        double value =
            read_exactly(p->a, offset_in(CHANNELS_LAST, p->size, p->c, in, site.channel));
        add_term(&terms, value);
        value = gfxtune_is_nan(value) && !GFXTUNE_PROPAGATE_NAN ? -infinity() : value;
        if (terms.count == 1 || (!gfxtune_is_nan(largest) && !(value <= largest))) {
            largest = value;
            where = pixel_of(p->size, in);
        }
    }
    // A kernel that takes subnormals for zero sees ties where we see none.
    bool flushes =
        terms.flushable > 0 && magnitude(largest) < format_of(GFXTUNE_DTYPE).smallest_normal;
    if (GFXTUNE_MODE == GFXTUNE_AVG)
        expect_near(&r->header, index, mean_of(&r->header, terms, (double)divisor));
    else if (r->header.init == GFXTUNE_INIT_EDGE)
        expect_near(&r->header, index,
                    flushes ? rounded(largest, magnitude(largest)) : exactly(largest));
    else
        expect_exactly(&r->header, index, GFXTUNE_OUT, largest);
    if (GFXTUNE_INDICES && flushes)
        expect_anything(&r->header, outputs + index);
    else if (GFXTUNE_INDICES)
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
