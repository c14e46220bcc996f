// Small square windows over two axes. A thread takes a patch of the input that starts on a multiple
// of the stride, so that the compiler knows which taps of which windows fall on it. It loads each
// of those windows once, and all of them before it uses any.
#include <gfxtune/gpu/pool_gradients.h>

using namespace gfxtune;

constexpr int channels = GFXTUNE_CHANNELS_LAST ? VEC : 1,
              columns = GFXTUNE_CHANNELS_LAST ? STEP : VEC;

// The windows that reach a patch of `length`, counted from the one that belongs to its first pixel.
constexpr int first_window = -((WINDOW - 1 - PAD) / STEP);
template <int LENGTH> constexpr int window_count = (LENGTH - 1 + PAD) / STEP - first_window + 1;
constexpr int down = window_count<ROWS>, across = window_count<columns>;

GFXTUNE_INLINE bool covers(int window, int pixel) {
    int tap = pixel + PAD - (window + first_window) * STEP;
    return tap >= 0 && tap < WINDOW;
}

GFXTUNE_KERNEL __launch_bounds__(256) void kernel(gfxtune_args p) {
    int height = p.size[0], width = p.size[1], out_height = p.out_size[0],
        out_width = p.out_size[1];
    auto [image, pitch, top, left, channel, exists] = Patch(p, ROWS, columns, channels);
    if (!exists)
        return;
    int top_window = top / STEP + first_window, left_window = left / STEP + first_window;

    WindowGradients<channels> windows[down][across];
    int64_t from = image * (out_height * out_width * pitch) + channel;
    GFXTUNE_UNROLL
    for (int i = 0; i < down * across; i++) {
        int y = top_window + i / across, x = left_window + i % across;
        if (y >= 0 && y < out_height && x >= 0 && x < out_width)
            windows[i / across][i % across].load(p, from + (y * out_width + x) * pitch);
    }

    gfxtune_out *to = p.out + image * (height * width * pitch) + channel;
    GFXTUNE_UNROLL
    for (int row = 0; row < ROWS; row++) {
        gfxtune_real sums[columns * channels] = {};
        int pixel = (top + row) * width + left;
        GFXTUNE_UNROLL
        for (int i = 0; i < down * across; i++) {
            gfxtune_real share = axis_share<WINDOW, STEP, PAD>(p, 0, top_window + i / across) *
                                 axis_share<WINDOW, STEP, PAD>(p, 1, left_window + i % across);
            GFXTUNE_UNROLL
            for (int column = 0; column < columns; column++)
                if (covers(i / across, row) && covers(i % across, column))
                    windows[i / across][i % across].give(sums + column * channels, pixel + column,
                                                         share);
        }
        GFXTUNE_UNROLL
        for (int column = 0; column < columns; column += GFXTUNE_CHANNELS_LAST ? 1 : VEC)
            if (top + row < height && left + column < width)
                store_gradients<VEC>(to + (pixel + column) * pitch, sums + column * channels,
                                     GFXTUNE_CHANNELS_LAST ? VEC : at_most(width - left, VEC));
    }
}
