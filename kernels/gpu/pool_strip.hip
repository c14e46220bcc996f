// Small square windows over two axes. A thread takes a strip of ROWS outputs, one below another,
// and pools each row of the input once for all of them. Its VEC neighbours in memory are channels
// in NHWC, and columns in NCHW. No load waits for another: for a maximum, one that falls on the
// padding reads the nearest pixel instead, which is in the same window.
#include <gfxtune/gpu/pool_run.h>

using namespace gfxtune;

constexpr int columns = GFXTUNE_CHANNELS_LAST ? 1 : VEC, span = (columns - 1) * STEP + WINDOW;
constexpr int input_rows = (ROWS - 1) * STEP + WINDOW;
constexpr bool averages = GFXTUNE_MODE == GFXTUNE_AVG;

// Where to read a pixel that may be padding.
GFXTUNE_INLINE int nearest(int at, int64_t size) {
    return averages ? at : at < 0 ? 0 : at < (int)size ? at : (int)size - 1;
}

template <int N>
GFXTUNE_INLINE Pack<gfxtune_in, N> load_or_zeros(const gfxtune_in *plane, int64_t offset,
                                                 bool inside) {
    Arriving<gfxtune_in, N> values = {};
    if (inside || !averages)
        values.load(plane + offset, N, true);
    return values.arrived();
}

// Spares an average its addition to 0.
GFXTUNE_INLINE void add_tap(gfxtune_pooled &pooled, int tap, gfxtune_real value, int32_t index) {
    if (tap == 0)
        pooled = averages ? gfxtune_pooled{value, index} : gfxtune_pool_start(index);
    if (tap > 0 || !averages)
        gfxtune_pool_add(&pooled, value, index);
}

// Pools the windows' parts of row `y`. `x` is the first column that they cover.
GFXTUNE_INLINE PoolRun<VEC> pool_row(const gfxtune_pool_args &p, const gfxtune_in *plane, int y,
                                     int x) {
    constexpr int width = VEC / columns;
    int first = nearest(y, p.size[0]) * (int)p.size[1], step = GFXTUNE_CHANNELS_LAST ? (int)p.c : 1;
    bool has_row = (unsigned)y < (unsigned)p.size[0];
    int64_t start = (int64_t)(first + x) * step;
    Pack<gfxtune_in, columns * STEP> middle;
    if constexpr (columns > 1)
        middle = load_or_zeros<columns * STEP>(plane, start + PAD, has_row);
    PoolRun<VEC> run;
    GFXTUNE_UNROLL
    for (int i = 0; i < span; i++) {
        bool is_middle = columns > 1 && i >= PAD && i < PAD + columns * STEP;
        int column = is_middle ? x + i : nearest(x + i, p.size[1]);
        Pack<gfxtune_in, width> values;
        if (is_middle)
            values.at[0] = middle.at[i - PAD];
        else
            values = load_or_zeros<width>(plane, start + (int64_t)(column - x) * step,
                                          has_row & ((unsigned)column < (unsigned)p.size[1]));
        GFXTUNE_UNROLL
        for (int e = 0; e < VEC; e++) {
            int tap = i - e / width * STEP;
            if (tap >= 0 && tap < WINDOW)
                add_tap(run.at[e], tap, gfxtune_read_in(values.at, e % width), first + column);
        }
    }
    return run;
}

// How many of a window's taps along an axis an average counts.
GFXTUNE_INLINE gfxtune_real counted(const gfxtune_pool_args &p, int axis, int start) {
    int end = (int)(p.size[axis] + (GFXTUNE_COUNT_PAD ? p.pad_end[axis] : 0));
    return (start + WINDOW < end ? start + WINDOW : end) -
           (GFXTUNE_COUNT_PAD || start > 0 ? start : 0);
}

GFXTUNE_KERNEL __launch_bounds__(256) void kernel(gfxtune_pool_args p) {
    unsigned depth = GFXTUNE_CHANNELS_LAST ? p.c : 1,
             per_pixel = GFXTUNE_CHANNELS_LAST ? depth / VEC : 1;
    unsigned across = (unsigned)p.out_size[1] / columns * per_pixel,
             down = ((unsigned)p.out_size[0] + ROWS - 1) / ROWS,
             index = blockIdx.x * 256 + threadIdx.x;
    unsigned along = index % across, strip = index / across % down, image = index / across / down;
    if (image >= p.n * (GFXTUNE_CHANNELS_LAST ? 1 : p.c))
        return;
    const gfxtune_in *plane =
        p.a + (uint64_t)image * (unsigned)(p.size[0] * p.size[1] * depth) + along % per_pixel * VEC;
    int x = along / per_pixel * columns * STEP - PAD, y = strip * ROWS * STEP - PAD;

    PoolRun<VEC> rows[input_rows];
    GFXTUNE_UNROLL
    for (int i = 0; i < input_rows; i++)
        rows[i] = pool_row(p, plane, y + i, x);

    int64_t offset =
        (((uint64_t)image * (unsigned)p.out_size[0] + strip * ROWS) * across + along) * VEC;
    GFXTUNE_UNROLL
    for (int row = 0; row < ROWS; row++, y += STEP, offset += across * VEC) {
        PoolRun<VEC> run;
        gfxtune_real divisors[VEC];
        GFXTUNE_UNROLL
        for (int e = 0; e < VEC; e++) {
            run.at[e] = rows[row * STEP].at[e];
            GFXTUNE_UNROLL
            for (int i = 1; i < WINDOW; i++)
                gfxtune_pool_add(&run.at[e], rows[row * STEP + i].at[e].value,
                                 rows[row * STEP + i].at[e].index);
            divisors[e] = counted(p, 0, y) * counted(p, 1, x + e % columns * STEP);
        }
        if (strip * ROWS + row < p.out_size[0])
            run.store(p, offset, [&](int e) { return divisors[e]; });
    }
}
