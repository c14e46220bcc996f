// Small square windows over two axes. A thread takes a strip of ROWS outputs, one below another,
// and pools each row of the input once for all of them. Its VEC neighbours in memory are channels
// in NHWC, and columns in NCHW. No load waits for another: one that falls on the padding reads the
// nearest pixel instead, which is in the same window.
#include <gfxtune/pool_run.h>

using namespace gfxtune;

constexpr int columns = GFXTUNE_CHANNELS_LAST ? 1 : VEC, span = (columns - 1) * STEP + WINDOW;
constexpr int input_rows = (ROWS - 1) * STEP + WINDOW;
constexpr bool averages = GFXTUNE_MODE == GFXTUNE_AVG;

GFXTUNE_INLINE int nearest(int at, int64_t size) {
    return at < 0 ? 0 : at < (int)size ? at : (int)size - 1;
}

// Pools the windows' parts of one row. `x` is the first column that they cover.
GFXTUNE_INLINE PoolRun<VEC> pool_row(const gfxtune_pool_args &p, const gfxtune_in *plane, int y,
                                     int x) {
    constexpr int width = VEC / columns;
    int first = y * (int)p.size[1], step = GFXTUNE_CHANNELS_LAST ? (int)p.c : 1;
    Pack<gfxtune_in, columns * STEP> middle;
    if constexpr (columns > 1)
        middle = load_pack<columns * STEP>(plane + first + x + PAD, 0, true);
    PoolRun<VEC> run;
    GFXTUNE_UNROLL
    for (int i = 0; i < span; i++) {
        bool is_middle = columns > 1 && i >= PAD && i < PAD + columns * STEP;
        int column = is_middle ? x + i : nearest(x + i, p.size[1]);
        Pack<gfxtune_in, width> values;
        if (is_middle)
            values.at[0] = middle.at[i - PAD];
        else
            values = load_pack<width>(plane + (first + column) * step, 0, true);
        GFXTUNE_UNROLL
        for (int e = 0; e < VEC; e++) {
            int tap = i - e / width * STEP;
            if (tap == 0)
                run.at[e] = gfxtune_pool_start(first + column);
            if (tap >= 0 && tap < WINDOW && (!averages || column == x + i))
                gfxtune_pool_add(&run.at[e], gfxtune_read_in(values.at, e % width), first + column);
        }
    }
    return run;
}

// How many of a window's taps along an axis an average counts.
GFXTUNE_INLINE int counted(const gfxtune_pool_args &p, int axis, int start) {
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
    const gfxtune_in *plane = p.a + image * p.size[0] * p.size[1] * depth + along % per_pixel * VEC;
    int x = along / per_pixel * columns * STEP - PAD, y = strip * ROWS * STEP - PAD;

    PoolRun<VEC> rows[input_rows];
    GFXTUNE_UNROLL
    for (int i = 0; i < input_rows; i++)
        rows[i] = pool_row(p, plane, nearest(y + i, p.size[0]), x);

    GFXTUNE_UNROLL
    for (int row = 0; row < ROWS; row++, y += STEP) {
        PoolRun<VEC> run;
        int32_t divisors[VEC];
        GFXTUNE_UNROLL
        for (int e = 0; e < VEC; e++) {
            run.at[e] = averages ? gfxtune_pool_start(0) : rows[row * STEP].at[e];
            GFXTUNE_UNROLL
            for (int i = !averages; i < WINDOW; i++)
                if (!averages || nearest(y + i, p.size[0]) == y + i)
                    gfxtune_pool_add(&run.at[e], rows[row * STEP + i].at[e].value,
                                     rows[row * STEP + i].at[e].index);
            divisors[e] = counted(p, 0, y) * counted(p, 1, x + e % columns * STEP);
        }
        if (strip * ROWS + row < p.out_size[0])
            run.store(p, ((image * p.out_size[0] + strip * ROWS + row) * across + along) * VEC,
                      [&](int e) { return divisors[e]; });
    }
}
