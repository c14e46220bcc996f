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

// The gradients of `across` neighbouring windows. Those that do not exist are zero.
struct WindowRow {
    // In NCHW, those of the strip's own columns come in one load.
    static constexpr int together = GFXTUNE_CHANNELS_LAST || VEC == 1 ? 0 : VEC;

    Arriving<gfxtune_in, VEC> own = {};
    Arriving<gfxtune_in, channels> others[across] = {};

    static GFXTUNE_INLINE bool is_own(int i) {
        return i >= before && i < before + together;
    }

    // The first is window `x` of its row, and lies at `offset`.
    GFXTUNE_INLINE void load(const gfxtune_args &p, int64_t offset, int x, int pitch) {
        if (together)
            own.load(p.a + offset + before, VEC, true);
        GFXTUNE_UNROLL
        for (int i = 0; i < across; i++)
            if (!is_own(i) && (unsigned)(x + i) < (unsigned)p.out_size[1])
                others[i].load(p.a + offset + i * pitch, channels, true);
    }

    GFXTUNE_INLINE gfxtune_real at(int i, int channel) const {
        return is_own(i) ? gfxtune_read_in(own.arrived().at, i - before)
                         : gfxtune_read_in(others[i].arrived().at, channel);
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
    int64_t from = patch.image * (out_height * out_width * patch.pitch) + patch.channel +
                   (int64_t)((patch.top - before) * out_width + patch.left - before) * patch.pitch;
    GFXTUNE_UNROLL
    for (int i = 0; i < down; i++, from += out_width * patch.pitch)
        if ((unsigned)(patch.top - before + i) < (unsigned)out_height)
            windows[i].load(p, from, patch.left - before, patch.pitch);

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
        gfxtune_out *to = p.out + patch.image * (height * width * patch.pitch) + patch.channel +
                          (int64_t)((patch.top + row) * width + patch.left) * patch.pitch;
        GFXTUNE_UNROLL
        for (int run = 0; run < COLUMNS; run++)
            if (patch.top + row < height && patch.left + run < width)
                store_gradients<VEC, true>(to + run * patch.pitch, sums + run * VEC, VEC);
    }
}
