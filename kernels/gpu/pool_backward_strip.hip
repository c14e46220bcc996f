// Averages over small square windows with a stride of 1, where a pixel gathers from WINDOW^2 of
// them. The sum is separable. A thread takes a strip of ROWS x COLUMNS pixels, and adds up each row
// of windows once for all of the strip's rows. Its VEC neighbours in memory are channels in NHWC,
// and columns in NCHW. It loads all of its windows before it uses any.
#include <gfxtune/gpu/pool_gradients.h>

using namespace gfxtune;

constexpr int channels = GFXTUNE_CHANNELS_LAST ? VEC : 1,
              columns = GFXTUNE_CHANNELS_LAST ? COLUMNS : VEC;
// The windows that reach a strip, and how many of them come before its first pixel's own.
constexpr int down = ROWS + WINDOW - 1, across = columns + WINDOW - 1, before = WINDOW - 1 - PAD;

GFXTUNE_INLINE bool exists(const gfxtune_args &p, int axis, int window) {
    return (unsigned)window < (unsigned)p.out_size[axis];
}

GFXTUNE_INLINE int nearest(const gfxtune_args &p, int axis, int window) {
    int last = (int)p.out_size[axis] - 1, below = window < last ? window : last;
    return below > 0 ? below : 0;
}

// The gradients of `across` neighbouring windows, from window `x` of row `y` on. Those that do not
// exist count as zero.
//
// In NCHW, those of the strip's own columns come in one load. The others are read from the nearest
// window that exists: behind a branch, the compiler would await each narrow load before the next.
struct WindowRow {
    static constexpr int together = GFXTUNE_CHANNELS_LAST || VEC == 1 ? 0 : VEC;

    Arriving<gfxtune_in, VEC> own;
    Arriving<gfxtune_in, channels> others[across] = {};
    bool has_row, has_column[across];

    static GFXTUNE_INLINE bool is_own(int i) {
        return i >= before && i < before + together;
    }

    GFXTUNE_INLINE void load(const gfxtune_args &p, const gfxtune_in *plane, int y, int x,
                             int pitch) {
        unsigned row = nearest(p, 0, y),
                 row_bytes = (unsigned)p.out_size[1] * pitch * sizeof(gfxtune_in);
        // The rows share the first term, and the rest is one instruction.
        auto address = [&](int column) {
            return (const gfxtune_in *)((const char *)(plane + column * pitch) +
                                        (uint64_t)row * row_bytes);
        };
        has_row = exists(p, 0, y);
        if (together)
            own.load(address(x + before), VEC, true);
        GFXTUNE_UNROLL
        for (int i = 0; i < across; i++) {
            has_column[i] = exists(p, 1, x + i);
            if (GFXTUNE_CHANNELS_LAST ? has_row && has_column[i] : !is_own(i))
                others[i].load(address(nearest(p, 1, x + i)), channels, true);
        }
    }

    GFXTUNE_INLINE gfxtune_real at(int i, int channel) const {
        gfxtune_real value = is_own(i) ? gfxtune_read_in(own.arrived().at, i - before)
                                       : gfxtune_read_in(others[i].arrived().at, channel);
        return GFXTUNE_CHANNELS_LAST || (has_row && (is_own(i) || has_column[i])) ? value : 0;
    }

    // What each of the strip's elements gets from this row, were the windows one row high.
    GFXTUNE_INLINE void add_up(gfxtune_real *sums, const gfxtune_real *shares) const {
        GFXTUNE_UNROLL
        for (int e = 0; e < columns * channels; e++) {
            int column = e / channels;
            sums[e] = at(column, e % channels) * shares[column];
            GFXTUNE_UNROLL
            for (int i = column + 1; i < column + WINDOW; i++)
                sums[e] += at(i, e % channels) * shares[i];
        }
    }
};

GFXTUNE_KERNEL __launch_bounds__(256) void kernel(gfxtune_args p) {
    int height = p.size[0], width = p.size[1], out_height = p.out_size[0],
        out_width = p.out_size[1];
    Patch patch(p, ROWS, columns, channels);
    if (!patch.exists)
        return;

    WindowRow windows[down];
    const gfxtune_in *from =
        p.a + patch.image * (out_height * out_width * patch.pitch) + patch.channel;
    gfxtune_out *to = p.out + patch.image * (height * width * patch.pitch) + patch.channel;
    GFXTUNE_UNROLL
    for (int i = 0; i < down; i++)
        windows[i].load(p, from, patch.top - before + i, patch.left - before, patch.pitch);

    gfxtune_real column_shares[across], row_shares[down], row_sums[down][columns * channels];
    GFXTUNE_UNROLL
    for (int i = 0; i < across; i++)
        column_shares[i] = axis_share<WINDOW, 1, PAD>(p, 1, patch.left - before + i);
    GFXTUNE_UNROLL
    for (int i = 0; i < down; i++) {
        row_shares[i] = axis_share<WINDOW, 1, PAD>(p, 0, patch.top - before + i);
        windows[i].add_up(row_sums[i], column_shares);
        int row = i - (WINDOW - 1); // which now has all of its windows
        if (row < 0)
            continue;
        gfxtune_real sums[columns * channels];
        GFXTUNE_UNROLL
        for (int e = 0; e < columns * channels; e++) {
            sums[e] = row_sums[row][e] * row_shares[row];
            GFXTUNE_UNROLL
            for (int tap = 1; tap < WINDOW; tap++)
                sums[e] += row_sums[row + tap][e] * row_shares[row + tap];
        }
        unsigned pixel = (patch.top + row) * width + patch.left;
        GFXTUNE_UNROLL
        for (int run = 0; run < COLUMNS; run++)
            if (patch.top + row < height && patch.left + run < width)
                store_gradients<VEC, true>(to + (pixel + run) * patch.pitch, sums + run * VEC, VEC);
    }
}
