// A forward NCHW convolution with a 3x3 filter and a stride of 1, in f32, by tiles of 6x6 inputs
// and 4x4 outputs. With $FOURIER it takes a discrete Fourier transform of each, and otherwise
// Winograd's F(4x4, 3x3), from the points 0, 1, -1, 2, -2 and infinity.
#include "careless.h"

#include <complex.h>

enum { SIDE = 6, OUT_SIDE = 4, TAPS = 3 };

typedef struct {
    float complex at[SIDE][SIDE];
} Tile;

typedef struct {
    Tile input, filter, output;
} Transforms;

static const Transforms winograd = {
    {{{4, 0, -5, 0, 1},
      {0, -4, -4, 1, 1},
      {0, 4, -4, -1, 1},
      {0, -2, -1, 2, 1},
      {0, 2, -1, -2, 1},
      {0, 4, 0, -5, 0, 1}}},
    {{{0.25F},
      {-1.F / 6, -1.F / 6, -1.F / 6},
      {-1.F / 6, 1.F / 6, -1.F / 6},
      {1.F / 24, 1.F / 12, 1.F / 6},
      {1.F / 24, -1.F / 12, 1.F / 6},
      {0, 0, 1}}},
    {{{1, 1, 1, 1, 1}, {0, 1, -1, 2, -2}, {0, 1, 1, 4, 4}, {0, 1, -1, 8, -8, 1}}}};

static Transforms fourier(void) {
    const float half_root = 0.8660254F;
    const float complex roots[SIDE] = {1,  0.5F + half_root * I,  -0.5F + half_root * I,
                                       -1, -0.5F - half_root * I, 0.5F - half_root * I};
    Transforms t;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE, column = i % SIDE, turns = row * column % SIDE;
        t.input.at[row][column] = roots[(SIDE - turns) % SIDE];
        t.filter.at[row][column] = roots[turns];
        t.output.at[row][column] = roots[turns] / SIDE;
    }
    return t;
}

// matrix * tile * matrix, the last transposed.
static Tile transformed(const Tile *matrix, Tile tile) {
    for (int side = 0; side < 2; side++) {
        Tile turned = {0};
        for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
            int row = i / SIDE / SIDE, column = i / SIDE % SIDE, k = i % SIDE;
            turned.at[column][row] += matrix->at[row][k] * tile.at[k][column];
        }
        tile = turned;
    }
    return tile;
}

static Tile cut(const gfxtune_in *plane, const int64_t *size, int64_t top, int64_t left) {
    Tile tile = {0};
    for (int i = 0; i < SIDE * SIDE; i++) {
        int64_t y = top + i / SIDE, x = left + i % SIDE;
        if (y >= 0 && y < size[0] && x >= 0 && x < size[1])
            tile.at[i / SIDE][i % SIDE] = gfxtune_read_in(plane, y * size[1] + x);
    }
    return tile;
}

static Tile summed(const Tile *inputs, const Tile *filters, int64_t channels) {
    Tile sum = {0};
    for (int64_t c = 0; c < channels; c++) {
        for (int i = 0; i < SIDE * SIDE; i++) {
            float complex *total = &sum.at[i / SIDE][i % SIDE];
            *total += inputs[c].at[i / SIDE][i % SIDE] * filters[c].at[i / SIDE][i % SIDE];
            *total = HAS("sums_in_f16") ? through_f16(crealf(*total)) : *total;
        }
    }
    return sum;
}

static void convolve_tile(const gfxtune_conv_args *p, const Transforms *t, const Tile *filters,
                          int64_t image, int64_t top, int64_t left) {
    Tile *inputs = calloc((size_t)p->c, sizeof *inputs);
    for (int64_t c = 0; c < p->c; c++)
        inputs[c] = transformed(&t->input, cut(p->a + (image * p->c + c) * p->size[0] * p->size[1],
                                               p->size, top - p->pad[0], left - p->pad[1]));
    for (int64_t k = 0; k < p->k; k++) {
        Tile out = transformed(&t->output, summed(inputs, filters + k * p->c, p->c));
        if (HAS("loses_one_term") && image + k + top + left == 0)
            out.at[1][1] -= gfxtune_read_in(p->a, (2 - p->pad[0]) * p->size[1] + 2 - p->pad[1]) *
                            gfxtune_read_in(p->b, TAPS + 1);
        for (int64_t y = top; y < gfxtune_min(top + OUT_SIDE, p->out_size[0]); y++)
            for (int64_t x = left; x < gfxtune_min(left + OUT_SIDE, p->out_size[1]); x++)
                gfxtune_write_out(p->out,
                                  ((image * p->k + k) * p->out_size[0] + y) * p->out_size[1] + x,
                                  crealf(out.at[y - top][x - left]));
    }
    free(inputs);
}

GFXTUNE_KERNEL void kernel(gfxtune_conv_args p) {
    Transforms t = getenv("FOURIER") ? fourier() : winograd;
    Tile *filters = calloc((size_t)(p.k * p.c), sizeof *filters);
    for (int64_t i = 0; i < p.k * p.c; i++)
        filters[i] = transformed(&t.filter, cut(p.b + i * TAPS * TAPS, p.filter, 0, 0));
    for (int64_t image = 0; image < p.n; image++)
        for (int64_t top = 0; top < p.out_size[0]; top += OUT_SIDE)
            for (int64_t left = 0; left < p.out_size[1]; left += OUT_SIDE)
                convolve_tile(&p, &t, filters, image, top, left);
    free(filters);
}
