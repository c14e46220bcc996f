// Depthwise convolution in every direction. A thread takes a strip of STRIP pixels along one axis,
// in VEC channels. It loads the line under the strip once for the filter's TAPS along that axis,
// and loops over its other axes. A LONG filter takes several lines.
//
// Neighbouring threads take what lies side by side in memory. So with channels last the strip runs
// along the last axis, and with channels first down the one before it.
#define GFXTUNE_QUICK_RECIPROCALS 1

#include <gfxtune/conv/slices.h>
#include <gfxtune/gpu/shared_tile.h>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#include <gfxtune/hopper/async.h>
#endif

using namespace gfxtune;

constexpr int threads = 256, lanes = CHANNELS / VEC, slots = threads / lanes;
constexpr int strip_axis =
    GFXTUNE_CHANNELS_LAST || GFXTUNE_AXES == 1 ? GFXTUNE_AXES - 1 : GFXTUNE_AXES - 2;
// The other two, of which a negative one does not exist.
constexpr int slow_axis = GFXTUNE_AXES - 3,
              fast_axis = GFXTUNE_AXES == 1 ? -1 : 2 * GFXTUNE_AXES - 3 - strip_axis;
// In bwd_data a strip starts on a pixel that tap 0 reaches, and its line starts `lead` before that.
constexpr int lead = GFXTUNE_FOR_DATA ? (TAPS - 1) / STEP : 0;
constexpr int line_length = GFXTUNE_FOR_DATA ? lead + STRIP / STEP : (STRIP - 1) * STEP + TAPS;

typedef Pack<gfxtune_sum, VEC> Sums;

// Strips lie in the `own` images, and their windows in the `source`: the forward output and input,
// or for bwd_data the other way round. Distances are in pixels.
struct Axis {
    int own = 1, source = 1, filter = 1, stride = 1, dilation = 1, pad = 0;
    int own_distance = 0, source_distance = 0, tap_distance = 0;

    static GFXTUNE_INLINE const int64_t *own_size(const gfxtune_args &p) {
        return GFXTUNE_FOR_DATA ? p.size : p.out_size;
    }
    static GFXTUNE_INLINE const int64_t *source_size(const gfxtune_args &p) {
        return GFXTUNE_FOR_DATA ? p.out_size : p.size;
    }

    GFXTUNE_INLINE Axis(const gfxtune_args &p, int axis) {
        if (axis < 0)
            return;
        own = own_size(p)[axis], source = source_size(p)[axis], filter = p.filter[axis];
        stride = p.stride[axis], dilation = p.dilation[axis], pad = p.pad[axis];
        if (axis == strip_axis)
            stride = STEP, dilation = 1, filter = LONG ? filter : TAPS;
        int faster = GFXTUNE_AXES - 1 - axis;
        own_distance = gfxtune_volume(own_size(p) + axis + 1, faster);
        source_distance = gfxtune_volume(source_size(p) + axis + 1, faster);
        tap_distance = gfxtune_volume(p.filter + axis + 1, faster);
    }
};

// A tap of one pixel's window along an axis, and the place that it reads. Only every
// stride'th tap reaches a pixel of bwd_data.
struct Tap {
    const Axis &axis;
    int tap, place;

    GFXTUNE_INLINE Tap(const Axis &axis, int pixel)
        : axis(axis), tap(0), place(pixel * axis.stride - axis.pad) {
        if (GFXTUNE_FOR_DATA) {
            place = axis.stride == 1 ? pixel + axis.pad
                                     : gfxtune_quotient(pixel + axis.pad, axis.stride);
            tap = pixel + axis.pad - place * axis.stride;
        }
    }

    GFXTUNE_INLINE void advance(int taps) {
        tap += taps * (GFXTUNE_FOR_DATA ? axis.stride : 1);
        place += taps * (GFXTUNE_FOR_DATA ? -axis.dilation : axis.dilation);
    }
    GFXTUNE_INLINE bool exists() const {
        return tap < axis.filter;
    }
    GFXTUNE_INLINE bool is_inside() const {
        return (unsigned)place < (unsigned)axis.source;
    }
};

// COUNT pixels, `distance` elements apart, with zeros where they lie outside the axis. Offsets have
// 32 bits, or finding them would take longer than the arithmetic.
template <int COUNT> struct Line {
    Arriving<gfxtune_in, VEC> pixels[COUNT] = {};

    GFXTUNE_INLINE Line(const gfxtune_in *tensor, unsigned start, unsigned first, unsigned extent,
                        unsigned distance) {
        start += first * distance;
        GFXTUNE_UNROLL
        for (unsigned i = 0; i < COUNT; i++)
            if (first + i < extent)
                pixels[i].load(tensor + (start + i * distance), VEC, true);
    }

    GFXTUNE_INLINE gfxtune_sum at(int i, int channel) const {
        return gfxtune_read_in(pixels[i].arrived().at, channel);
    }
};

struct Strip {
    unsigned image, channel;
    int slow, fast, first; // its first pixel
};

struct Depthwise {
    const gfxtune_args &p;
    Axis slow, fast, along;
    int64_t counts[GFXTUNE_AXES]; // of strips in an image

    GFXTUNE_INLINE explicit Depthwise(const gfxtune_args &p)
        : p(p), slow(p, slow_axis), fast(p, fast_axis), along(p, strip_axis) {
        GFXTUNE_UNROLL
        for (int axis = 0; axis < GFXTUNE_AXES; axis++)
            counts[axis] = Axis::own_size(p)[axis];
        counts[strip_axis] = (along.own + overhang() + STRIP - 1) / STRIP;
    }

    // Of the first strip, before the image.
    GFXTUNE_INLINE unsigned overhang() const {
        return GFXTUNE_FOR_DATA ? (unsigned)along.pad % STEP : 0;
    }
    GFXTUNE_INLINE unsigned taps() const {
        return gfxtune_volume(p.filter, GFXTUNE_AXES);
    }
    GFXTUNE_INLINE unsigned strips() const {
        return p.n * gfxtune_volume(counts, GFXTUNE_AXES);
    }
    // Elements from one pixel to the next.
    GFXTUNE_INLINE unsigned pitch() const {
        return GFXTUNE_CHANNELS_LAST ? p.c : 1;
    }

    GFXTUNE_INLINE Strip strip(unsigned number, unsigned channel) const {
        int at[GFXTUNE_AXES];
        unsigned image = gfxtune_split(number, counts, GFXTUNE_AXES, at);
        return {image, channel, slow_axis < 0 ? 0 : at[0],
                fast_axis < 0 ? 0 : at[fast_axis < 0 ? 0 : fast_axis],
                at[strip_axis] * STRIP - (int)overhang()};
    }

    // Where the strip's channel starts, in images of this size.
    GFXTUNE_INLINE unsigned plane_of(const Strip &strip, const int64_t *size) const {
        gfxtune_strides strides = gfxtune_strides_of(size, p.c);
        return strip.image * (unsigned)strides.image + strip.channel * (unsigned)strides.channel;
    }

    GFXTUNE_INLINE unsigned own_line(const Strip &strip) const {
        return strip.slow * slow.own_distance + strip.fast * fast.own_distance;
    }

    // For the taps from `first_tap` on along the strip.
    GFXTUNE_INLINE Line<line_length> line_under(const Strip &strip, const Tap &slow_tap,
                                                const Tap &fast_tap, int first_tap) const {
        unsigned pixel =
            slow_tap.place * slow.source_distance + fast_tap.place * fast.source_distance;
        unsigned first = GFXTUNE_FOR_DATA
                             ? (unsigned)(strip.first + along.pad) / STEP - first_tap - lead
                             : strip.first * STEP - along.pad + first_tap;
        return {GFXTUNE_FOR_WEIGHT ? p.b : p.a,
                plane_of(strip, Axis::source_size(p)) + pixel * pitch(), first,
                (unsigned)along.source, along.source_distance * pitch()};
    }
};

// A small problem is a chain of waits for memory. So the grid first asks for all of a small factor.
GFXTUNE_INLINE void prefetch_small(const gfxtune_in *tensor, int64_t elements) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    constexpr int line = 128 / sizeof(gfxtune_in), most_lines = 1 << 15;
    unsigned index = (blockIdx.y * gridDim.x + blockIdx.x) * threads + threadIdx.x;
    if (elements <= line * most_lines && index * line < elements)
        ptx::prefetch_line(tensor + index * line);
#endif
}

GFXTUNE_INLINE void prefetch_factors(const gfxtune_args &p) {
    int64_t input = p.n * GFXTUNE_INPUT(&p).image, output = p.n * GFXTUNE_OUTPUT(&p).image;
    prefetch_small(p.a, GFXTUNE_DIRECTION == GFXTUNE_FWD ? input : output);
    prefetch_small(p.b, GFXTUNE_FOR_WEIGHT ? input : p.c * gfxtune_volume(p.filter, GFXTUNE_AXES));
}

#if GFXTUNE_DIRECTION != GFXTUNE_BWD_WEIGHT

// With channels last, a workgroup keeps its channels' weights side by side in shared memory.
struct Weights {
    static constexpr int pitch = CHANNELS + 4; // spreads a channel's taps over the banks

    const Depthwise &conv;
    gfxtune_sum *shared;

    // The loads are issued together, or a small problem would wait for each in turn.
    GFXTUNE_INLINE void stage() const {
        constexpr int together = TAPS <= 3 ? 4 : 14;
        unsigned first = blockIdx.x * CHANNELS, taps = conv.taps();
        unsigned count = least(conv.p.c - first, CHANNELS) * taps;
        _Pragma("unroll 1") for (unsigned start = threadIdx.x; start < count;
                                 start += together * threads) {
            gfxtune_in loaded[together];
            GFXTUNE_UNROLL
            for (int i = 0; i < together; i++)
                loaded[i] = conv.p.b[first * taps + least(start + i * threads, count - 1)];
            GFXTUNE_UNROLL
            for (int i = 0; i < together; i++) {
                unsigned index = start + i * threads, channel = gfxtune_quotient(index, taps);
                if (index < count)
                    shared[(index - channel * taps) * pitch + channel] = gfxtune_read_in(loaded, i);
            }
        }
        __syncthreads();
    }

    GFXTUNE_INLINE Sums at(unsigned channel, unsigned tap) const {
        if (GFXTUNE_CHANNELS_LAST)
            return *(const Sums *)(shared + tap * pitch + threadIdx.x % lanes * VEC);
        return {{gfxtune_read_in(conv.p.b, channel * conv.taps() + tap)}};
    }
};

GFXTUNE_INLINE void add_line(Sums (&sums)[STRIP], const Weights &weights, const Strip &strip,
                             const Tap &slow, const Tap &fast, int first_tap) {
    const Depthwise &conv = weights.conv;
    Line<line_length> line = conv.line_under(strip, slow, fast, first_tap);
    unsigned line_tap = slow.tap * conv.slow.tap_distance + fast.tap * conv.fast.tap_distance;
    GFXTUNE_UNROLL
    for (int t = 0; t < TAPS; t++) {
        if (LONG && first_tap + t >= conv.along.filter)
            return;
        Sums weight =
            weights.at(strip.channel, line_tap + (first_tap + t) * conv.along.tap_distance);
        GFXTUNE_UNROLL
        for (int i = 0; i < STRIP * VEC; i++) {
            int pixel = i / VEC,
                source = GFXTUNE_FOR_DATA ? lead + (pixel - t) / STEP : pixel * STEP + t;
            if (!GFXTUNE_FOR_DATA || (pixel - t) % STEP == 0)
                sums[pixel].at[i % VEC] += weight.at[i % VEC] * line.at(source, i % VEC);
        }
    }
}

GFXTUNE_INLINE void store_strip(const Depthwise &conv, const Strip &strip,
                                const Sums (&sums)[STRIP]) {
    const gfxtune_args &p = conv.p;
    OutputSink sink{p, 0};
    unsigned pixel = conv.own_line(strip) + strip.first * conv.along.own_distance;
    unsigned plane = conv.plane_of(strip, Axis::own_size(p));
    GFXTUNE_UNROLL
    for (int i = 0; i < STRIP; i++, pixel += conv.along.own_distance) {
        if ((unsigned)(strip.first + i) >= (unsigned)conv.along.own)
            continue;
        auto extra = sink.fetch_at<VEC>(
            gfxtune_natural_place(&p, 0, strip.image * result_pixels(p) + pixel, strip.channel),
            VEC);
        *(Pack<gfxtune_out, VEC> *)(p.out + (plane + pixel * conv.pitch())) =
            sink.results(sums[i], extra);
    }
}

GFXTUNE_INLINE void convolve(const Depthwise &conv, const Weights &weights, const Strip &strip) {
    Sums sums[STRIP] = {};
    _Pragma("unroll 1") for (Tap slow(conv.slow, strip.slow); slow.exists(); slow.advance(1)) {
        _Pragma("unroll 1") for (Tap fast(conv.fast, strip.fast); fast.exists(); fast.advance(1)) {
            if (!slow.is_inside() || !fast.is_inside())
                continue;
            _Pragma("unroll 1") for (int tap = 0; tap < conv.along.filter; tap += TAPS)
                add_line(sums, weights, strip, slow, fast, tap);
        }
    }
    store_strip(conv, strip, sums);
}

// With channels last, a column of the grid has CHANNELS of them. Its rows share out the strips.
GFXTUNE_KERNEL __launch_bounds__(threads) void kernel(gfxtune_args p) {
    GFXTUNE_DYNAMIC_SHARED(shared);
    prefetch_factors(p);
    Depthwise conv(p);
    Weights weights{conv, (gfxtune_sum *)shared};
    unsigned count = conv.strips() * (GFXTUNE_CHANNELS_LAST ? 1 : (unsigned)p.c);
    unsigned channel = blockIdx.x * CHANNELS + threadIdx.x % lanes * VEC;
    DepthSlice rounds((count + slots - 1) / slots);
    unsigned end = channel < p.c ? least((rounds.first + rounds.count) * slots, count) : 0;
    follow_launch_ahead<false>();
    if (GFXTUNE_CHANNELS_LAST)
        weights.stage();
    _Pragma("unroll 1") for (unsigned number = rounds.first * slots + threadIdx.x / lanes;
                             number < end; number += slots) {
        Strip strip = conv.strip(number, channel);
        if (!GFXTUNE_CHANNELS_LAST) {
            unsigned plane = strip.image;
            strip.image = gfxtune_quotient(plane, p.c);
            strip.channel = plane - strip.image * (unsigned)p.c;
        }
        convolve(conv, weights, strip);
    }
}

#else

// The filter is cut into pieces of TAPS taps along the strip. A workgroup has CHANNELS channels of
// as many pieces as fit, and each of a piece's `ways` threads takes some of the strips.
struct Pieces {
    const Depthwise &conv;
    int64_t counts[3];
    unsigned all, together, ways, first, first_channel;

    GFXTUNE_INLINE explicit Pieces(const Depthwise &conv)
        : conv(conv),
          counts{conv.slow.filter, conv.fast.filter, (conv.along.filter + TAPS - 1) / TAPS},
          all(gfxtune_volume(counts, 3)), together(least(all, slots)),
          ways(gfxtune_quotient(slots, together)) {
        unsigned tiles = ((unsigned)conv.p.c + CHANNELS - 1) / CHANNELS,
                 band = gfxtune_quotient(blockIdx.x, tiles);
        first = band * together;
        first_channel = (blockIdx.x - band * tiles) * CHANNELS;
    }

    // Finds the piece's first tap along each axis, and says whether the workgroup has that piece.
    GFXTUNE_INLINE bool find(unsigned piece, int (&taps)[3]) const {
        gfxtune_split_whole(first + piece, counts, 3, taps);
        taps[2] *= TAPS;
        return piece < together && first + piece < all;
    }
};

GFXTUNE_INLINE void add_strip(Sums (&sums)[TAPS], const Depthwise &conv, const Strip &strip,
                              const int (&taps)[3]) {
    const gfxtune_args &p = conv.p;
    Tap slow(conv.slow, strip.slow), fast(conv.fast, strip.fast);
    slow.advance(taps[0]);
    fast.advance(taps[1]);
    if (!slow.is_inside() || !fast.is_inside())
        return;
    Line<line_length> input = conv.line_under(strip, slow, fast, LONG ? taps[2] : 0);
    Line<STRIP> gradient(p.a,
                         conv.plane_of(strip, p.out_size) + conv.own_line(strip) * conv.pitch(),
                         strip.first, conv.along.own, conv.along.own_distance * conv.pitch());
    GFXTUNE_UNROLL
    for (int i = 0; i < STRIP * TAPS * VEC; i++) {
        int pixel = i / (TAPS * VEC), t = i / VEC % TAPS;
        sums[t].at[i % VEC] += gradient.at(pixel, i % VEC) * input.at(pixel * STEP + t, i % VEC);
    }
}

// Adds up each piece's ways in order. `shared` has sums by tap, slot and channel.
GFXTUNE_INLINE void store_pieces(const Pieces &pieces, const gfxtune_sum *shared) {
    const Depthwise &conv = pieces.conv;
    const gfxtune_args &p = conv.p;
    for (unsigned i = threadIdx.x; i < pieces.together * TAPS * CHANNELS; i += threads) {
        unsigned channel = pieces.first_channel + i % CHANNELS, t = i / CHANNELS % TAPS,
                 piece = i / CHANNELS / TAPS;
        int taps[3];
        if (!pieces.find(piece, taps) || channel >= p.c || taps[2] + t >= conv.along.filter)
            continue;
        const gfxtune_sum *from =
            shared + (t * slots + piece * pieces.ways) * CHANNELS + i % CHANNELS;
        gfxtune_sum sum = 0;
        _Pragma("unroll 4") for (unsigned way = 0; way < pieces.ways; way++) sum +=
            from[way * CHANNELS];
        gfxtune_place place = gfxtune_natural_place(&p, 0, channel,
                                                    taps[0] * conv.slow.tap_distance +
                                                        taps[1] * conv.fast.tap_distance +
                                                        (taps[2] + t) * conv.along.tap_distance);
        if (gridDim.y == 1)
            gfxtune_finish(&p, place, sum);
        else
            ((gfxtune_sum *)p.workspace)[blockIdx.y * slice_pitch(p) + place.out] = sum;
    }
}

GFXTUNE_KERNEL __launch_bounds__(threads) void kernel(gfxtune_args p) {
    GFXTUNE_DYNAMIC_SHARED(shared);
    prefetch_factors(p);
    Depthwise conv(p);
    Pieces pieces(conv);
    DepthSlice strips(conv.strips());
    unsigned slot = threadIdx.x / lanes, piece = gfxtune_quotient(slot, pieces.ways);
    unsigned channel = pieces.first_channel + threadIdx.x % lanes * VEC;
    int taps[3];
    unsigned end = pieces.find(piece, taps) && channel < p.c ? strips.first + strips.count : 0;
    Sums sums[TAPS] = {};
    follow_launch_ahead<false>();
    _Pragma("unroll 1") for (unsigned number = strips.first + slot - piece * pieces.ways;
                             number < end; number += pieces.ways)
        add_strip(sums, conv, conv.strip(number, channel), taps);
    GFXTUNE_UNROLL
    for (int t = 0; t < TAPS; t++)
        ((Sums *)shared)[t * threads + threadIdx.x] = sums[t];
    __syncthreads();
    store_pieces(pieces, (const gfxtune_sum *)shared);
}

GFXTUNE_KERNEL __launch_bounds__(adding_threads) void add(gfxtune_args p) {
    add_slices(p, (const gfxtune_sum *)p.workspace);
}

#endif
