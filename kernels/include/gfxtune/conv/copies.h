// Writes the copies that a Lowering reads. The grid has a row of workgroups for each factor, and
// may have any width.
#ifndef GFXTUNE_CONV_COPIES_H
#define GFXTUNE_CONV_COPIES_H

#include <gfxtune/conv/lowering.h>

namespace gfxtune {

constexpr int copy_threads = 256;
typedef Pack<gfxtune_in, channel_run> ChannelRun;

template <class Visit> GFXTUNE_INLINE void each_index(unsigned count, Visit visit) {
    _Pragma("unroll 1") for (unsigned index = blockIdx.x * copy_threads + threadIdx.x;
                             index < count; index += gridDim.x * copy_threads) visit(index);
}

// Makes [images][pixels][pitch] from [images][channels][pixels].
struct Transposition {
    const gfxtune_in *from;
    LoweredTensor to;
    unsigned images, channels, pixels;

    // A thread turns a run of channels by PIXELS in its registers. Lanes spread both ways, so that
    // a wave's loads and stores both fill whole sectors.
    template <int PIXELS> GFXTUNE_INLINE void copy_by() const {
        constexpr int across = PIXELS == 1 ? 2 : 8, band = across * channel_run;
        unsigned runs = pixels / PIXELS, bands = (to.pitch + band - 1) / band;
        each_index(images * bands * runs * across, [&](unsigned index) {
            int64_t extents[] = {bands, runs};
            int at[2];
            int64_t image = gfxtune_split(index / across, extents, 2, at);
            unsigned channel = at[0] * band + index % across * channel_run, pixel = at[1] * PIXELS;
            if (channel >= to.pitch)
                return;
            const gfxtune_in *source = from + (image * channels + channel) * pixels + pixel;
            Arriving<gfxtune_in, PIXELS> lines[channel_run] = {};
            GFXTUNE_UNROLL
            for (int i = 0; i < channel_run; i++, source += pixels)
                if (channel + i < channels)
                    lines[i].load(source, PIXELS, true);
            const gfxtune_in *target = to.data + (image * pixels + pixel) * to.pitch + channel;
            GFXTUNE_UNROLL
            for (int j = 0; j < PIXELS; j++, target += to.pitch) {
                ChannelRun run;
                GFXTUNE_UNROLL
                for (int i = 0; i < channel_run; i++)
                    run.at[i] = lines[i].arrived().at[j];
                *(ChannelRun *)target = run;
            }
        });
    }

    GFXTUNE_INLINE void copy() const {
        constexpr int widest = channel_run < 8 ? channel_run : 8;
        if (pixels % widest == 0)
            copy_by<widest>();
        else if (widest > 2 && pixels % (widest / 2) == 0)
            copy_by<widest / 2>();
        else
            copy_by<1>();
    }
};

// Pads channels that lie last and fill whole words.
GFXTUNE_INLINE void pad_words(const gfxtune_in *from, const LoweredTensor &to, unsigned pixels,
                              unsigned words) {
    unsigned runs = to.pitch / channel_run;
    each_index(pixels * runs, [&](unsigned index) {
        unsigned pixel = gfxtune_quotient(index, runs), first = (index - pixel * runs) * 4;
        const uint32_t *source = (const uint32_t *)from + (int64_t)pixel * words + first;
        ((Pack<uint32_t, 4> *)to.data)[index] = load_pack<4>(source, words - first, false);
    });
}

// Pads an image's channels, and unrolls the input's last axis if the lowering does.
template <class L>
GFXTUNE_INLINE void gather_images(const L &l, bool is_input, const gfxtune_in *from,
                                  const LoweredTensor &to) {
    const gfxtune_args &p = l.p;
    bool unrolls = is_input && l.unrolls;
    gfxtune_strides strides = is_input ? GFXTUNE_INPUT(&p) : GFXTUNE_OUTPUT(&p);
    unsigned channels = is_input ? p.c : p.k, taps = unrolls ? p.filter[last_axis] : 1;
    unsigned length = is_input ? p.size[last_axis] : p.out_size[last_axis];
    int64_t extents[] = {is_input ? gfxtune_volume(p.size, last_axis)
                                  : gfxtune_volume(p.out_size, last_axis),
                         unrolls ? p.out_size[last_axis] : length, to.pitch / channel_run};
    each_index(p.n * gfxtune_volume(extents, 3), [&](unsigned index) {
        int at[3];
        int64_t image = gfxtune_split(index, extents, 3, at);
        const gfxtune_in *row = from + image * strides.image + at[0] * length * strides.pixel;
        unsigned tap = gfxtune_quotient(at[2] * channel_run, channels),
                 channel = at[2] * channel_run - tap * channels;
        unsigned first = unrolls ? at[1] * (int)p.stride[last_axis] - (int)p.pad[last_axis] : at[1];
        ChannelRun run;
        GFXTUNE_UNROLL
        for (int i = 0; i < channel_run; i++) {
            unsigned column = first + tap * (unsigned)p.dilation[last_axis];
            run.at[i] =
                tap < taps && column < length
                    ? row[column * (unsigned)strides.pixel + channel * (unsigned)strides.channel]
                    : 0;
            tap += ++channel == channels;
            channel = channel == channels ? 0 : channel;
        }
        ((ChannelRun *)to.data)[index] = run;
    });
}

// Pads the filter, unrolls it, and puts a bundle's groups along its diagonal.
template <class L> GFXTUNE_INLINE void gather_filter(const L &l, const LoweredTensor &to) {
    const gfxtune_args &p = l.p;
    gfxtune_strides strides = GFXTUNE_FILTER(&p);
    unsigned channels = gfxtune_group_c(&p);
    int64_t extents[] = {l.filter_rows(), l.taps(), to.pitch / channel_run};
    each_index(l.bundles * gfxtune_volume(extents, 3), [&](unsigned index) {
        int at[3];
        unsigned bundle = gfxtune_split(index, extents, 3, at), k = bundle * l.k + at[0];
        unsigned first = at[2] * channel_run - gfxtune_quotient(at[0], l.group_k) * l.group_c;
        ChannelRun run;
        GFXTUNE_UNROLL
        for (int i = 0; i < channel_run; i++) {
            unsigned term = at[1] * l.group_c + first + i, tap = gfxtune_quotient(term, channels);
            if (!GFXTUNE_FILTER_CHANNELS_LAST)
                term = (term - tap * channels) * (unsigned)strides.channel + tap;
            run.at[i] = at[0] < l.k && k < p.k && first + i < (unsigned)l.group_c
                            ? p.b[k * strides.image + term]
                            : 0;
        }
        ((ChannelRun *)to.data)[index] = run;
    });
}

template <class L> GFXTUNE_INLINE void write_copies(const L &l) {
    const gfxtune_args &p = l.p;
    bool is_b = blockIdx.y, is_filter = gfxtune_is_filter(is_b), is_input = gfxtune_is_input(is_b);
    const gfxtune_in *from = is_b ? p.b : p.a;
    LoweredTensor to = is_b ? l.b() : l.a();
    bool is_last = is_b ? GFXTUNE_B_CHANNELS_LAST : GFXTUNE_A_CHANNELS_LAST;
    bool is_reshaped = is_filter ? l.reshapes_filter() : is_input && l.unrolls;
    follow_launch_ahead();
    if (!to.bytes || (L::Options::planar && !is_filter))
        return;
    unsigned pixels =
        is_input ? gfxtune_volume(p.size, GFXTUNE_AXES) : gfxtune_volume(p.out_size, GFXTUNE_AXES);
    unsigned channels = is_filter ? l.c : is_input ? p.c : p.k;
    if (!is_last && !is_reshaped && !L::Options::planar) {
        Transposition{from, to, (unsigned)(is_filter ? p.k : p.n), channels,
                      is_filter ? l.taps() : pixels}
            .copy();
    } else if (is_filter) {
        gather_filter(l, to);
    } else if (is_last && !is_reshaped && channels * sizeof(gfxtune_in) % 4 == 0) {
        pad_words(from, to, p.n * pixels, channels * sizeof(gfxtune_in) / 4);
    } else {
        gather_images(l, is_input, from, to);
    }
}

} // namespace gfxtune

#endif
