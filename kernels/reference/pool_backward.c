// The reference gradient of pooling, and the indices that a forward pool might have left for it.
#include "images.h"
#include "tolerance.h"

#include <gfxtune/arguments/pool_backward.h>

typedef gfxtune_pool_backward_args Arguments;

typedef struct {
    gfxtune_reference_header header;
    Arguments p;
} Reference;

// Each maximum lay on a tap drawn at random, or on the next one that is no padding.
GFXTUNE_KERNEL void prepare(Reference r) {
    const Arguments *p = &r.p;
    if (GFXTUNE_MODE != GFXTUNE_MAX)
        return;
    GFXTUNE_PARALLEL {
        GFXTUNE_EACH (i, p->n * p->c * area(p->out_size)) {
            Point window = site_of(p->out_size, p->c, i).point, in;
            uint64_t taps = (uint64_t)area(p->window),
                     draw = scrambled(r.header.seed + (uint64_t)i) % taps;
            do
                in = tapped(window, point_of((int64_t)(draw++ % taps), p->window), p->stride,
                            p->dilation, p->pad);
            while (!is_within(p->size, in));
            ((int32_t *)p->indices)[i] = (int32_t)pixel_of(p->size, in);
        }
    }
}

// The window that has `tap` on the pixel, if there is one.
GFXTUNE_INLINE bool find_window(const Arguments *p, Point pixel, Point tap, Point *window) {
    *window = pixel;
    for (int axis = 0; axis < GFXTUNE_SPATIAL_AXES; axis++) {
        int64_t start = pixel.at[axis] + p->pad[axis] - tap.at[axis] * p->dilation[axis];
        if (start < 0 || (uint32_t)start % (uint32_t)p->stride[axis] != 0)
            return false;
        window->at[axis] = (uint32_t)start / (uint32_t)p->stride[axis];
    }
    return is_within(p->out_size, *window);
}

GFXTUNE_INLINE double divisor_of(const Arguments *p, Point window) {
    int64_t divisor = 1;
    for (int axis = 0; axis < GFXTUNE_SPATIAL_AXES; axis++) {
        int64_t counted = 0;
        for (int64_t tap = 0; tap < p->window[axis]; tap++) {
            int64_t at = window.at[axis] * p->stride[axis] + tap * p->dilation[axis] - p->pad[axis];
            counted += GFXTUNE_COUNT_PAD ? at < p->size[axis] + p->pad_end[axis]
                                         : at >= 0 && at < p->size[axis];
        }
        divisor *= counted;
    }
    return (double)divisor;
}

GFXTUNE_INLINE void expect(const Reference *r, int64_t index) {
    const Arguments *p = &r->p;
    Site site = site_of(p->size, p->c, index);
    int64_t shares = 0;
    Point pixel = site.point, window;
    Terms maxima = {0, 0, 0, 0, 0, false};
    double sum = 0, size = 0, error = 0;
    // With one window to a plane, trying every tap would take the square of the plane's size.
    bool is_lone = area(p->out_size) == 1;
    for (int64_t number = 0; number < (is_lone ? 1 : area(p->window)); number++) {
        Point tap = point_of(number, p->window);
        for (int axis = 0; is_lone && axis < GFXTUNE_SPATIAL_AXES; axis++)
            tap.at[axis] = gfxtune_min((pixel.at[axis] + p->pad[axis]) / p->dilation[axis],
                                       p->window[axis] - 1);
        if (!find_window(p, pixel, tap, &window))
            continue;
        int64_t from = offset_in(CHANNELS_LAST, p->out_size, p->c, window, site.channel);
        if (GFXTUNE_MODE == GFXTUNE_AVG) {
            Bounded share = bounded_divide(bounded_input(p->a, from, GFXTUNE_DTYPE),
                                           exactly(divisor_of(p, window)));
            sum += share.value, size += magnitude(share.value), error += share.error, shares++;
        } else if (p->indices[from] == pixel_of(p->size, pixel)) {
            add_term(&maxima, read_exactly(p->a, from));
        }
    }
    if (GFXTUNE_MODE == GFXTUNE_AVG)
        expect_near(
            &r->header, index,
            shares ? rounded(sum, error + r->header.tolerance * random_walk_error(shares) * size)
                   : exactly(0));
    else
        expect_near(&r->header, index, mean_of(&r->header, maxima, 1));
}

GFXTUNE_KERNEL void reference(Reference r) {
    GFXTUNE_PARALLEL {
        GFXTUNE_EACH (i, r.p.n * r.p.c * area(r.p.size)) {
            expect(&r, i);
        }
    }
}
