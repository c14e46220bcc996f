// A convolution whose depth is cut into slices, as many as its launch has rows of workgroups. Each
// leaves a whole result's worth of partial sums in the workspace. They lie as the result does, but
// a filter's always have their channels last. `add_slices` adds them in a fixed order, so results
// repeat exactly.
#ifndef GFXTUNE_CONV_SLICES_H
#define GFXTUNE_CONV_SLICES_H

#include <gfxtune/gpu/sinks.h>

namespace gfxtune {

GFXTUNE_INLINE unsigned rounded_up(unsigned value, unsigned step) {
    return (value + step - 1) / step * step;
}

// For a divisor that is not a constant.
GFXTUNE_INLINE unsigned parts_in(unsigned value, unsigned part) {
    return gfxtune_quotient(value + part - 1, part);
}

GFXTUNE_INLINE int least(int a, int b) {
    return a < b ? a : b;
}

// This workgroup's share.
struct DepthSlice {
    unsigned first, count;

    GFXTUNE_INLINE explicit DepthSlice(unsigned slots) {
        unsigned each = gfxtune_quotient(slots, gridDim.y), spare = slots - each * gridDim.y;
        first = blockIdx.y * each + least(blockIdx.y, spare);
        count = each + (blockIdx.y < spare);
    }
};

// From Hopper on, a launch is set up while the one ahead of it ends. With ADMITS the next may be
// set up at once, which suits only one that cannot crowd this one's workgroups.
template <bool ADMITS = true> GFXTUNE_INLINE void follow_launch_ahead() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    ptx::await_launch_ahead();
    if (ADMITS)
        ptx::admit_next_launch();
#endif
}

constexpr int adding_threads = 256, adding_run = 4;

GFXTUNE_INLINE unsigned result_elements(const gfxtune_args &p) {
    gfxtune_sizes sizes = gfxtune_natural_sizes(&p);
    return (unsigned)sizes.batch * (unsigned)sizes.rows * (unsigned)sizes.columns;
}

GFXTUNE_INLINE unsigned result_pixels(const gfxtune_args &p) {
    return gfxtune_volume(GFXTUNE_FOR_DATA ? p.size : p.out_size, GFXTUNE_AXES);
}

GFXTUNE_INLINE int64_t slice_pitch(const gfxtune_args &p) {
    return rounded_up(result_elements(p), adding_run);
}

// Of the result's element at this offset.
GFXTUNE_INLINE gfxtune_place place_at(const gfxtune_args &p, unsigned offset) {
    gfxtune_sizes sizes = gfxtune_natural_sizes(&p);
    int64_t extents[] = {sizes.columns * (GFXTUNE_FOR_WEIGHT ? 1 : sizes.batch), result_pixels(p)};
    int at[2];
    unsigned outer = gfxtune_split(offset, extents, GFXTUNE_OUT_ROW_MAJOR ? 1 : 2, at);
    return gfxtune_natural_place(
        &p, 0, GFXTUNE_OUT_ROW_MAJOR ? outer : outer * result_pixels(p) + at[1], at[0]);
}

typedef Pack<gfxtune_sum, adding_run> SumRun;

GFXTUNE_INLINE void add_to(SumRun &sums, const SumRun &more) {
    GFXTUNE_UNROLL
    for (int i = 0; i < adding_run; i++)
        sums.at[i] += more.at[i];
}

// One slice's sums for the result's elements from `first` on.
GFXTUNE_INLINE SumRun load_partials(const gfxtune_args &p, const gfxtune_sum *slice,
                                    unsigned first) {
    if (!GFXTUNE_FOR_WEIGHT || GFXTUNE_FILTER_CHANNELS_LAST)
        return *(const SumRun *)(slice + first);
    int64_t extents[] = {gfxtune_group_c(&p), gfxtune_volume(p.filter, GFXTUNE_AXES)};
    SumRun run;
    GFXTUNE_UNROLL
    for (int i = 0; i < adding_run; i++) {
        int at[2];
        unsigned k = gfxtune_split(least(first + i, result_elements(p) - 1), extents, 2, at);
        run.at[i] = slice[(k * (unsigned)extents[1] + at[1]) * (unsigned)extents[0] + at[0]];
    }
    return run;
}

// The grid's height tells the number of slices, and its workgroups are numbered through both axes.
// A thread takes a run of the result. Many slices come with a small result, so then eight threads
// share a run.
GFXTUNE_INLINE void add_slices(const gfxtune_args &p, const gfxtune_sum *partials) {
    constexpr int together = 8;
    __shared__ SumRun shares[adding_threads];
    unsigned slices = gridDim.y, ways = slices > together ? 8 : 1, runs = adding_threads / ways;
    unsigned way = ways > 1 ? threadIdx.x / (adding_threads / 8) : 0, count = result_elements(p);
    unsigned first =
        ((blockIdx.y * gridDim.x + blockIdx.x) * runs + threadIdx.x - way * runs) * adding_run;
    SumRun sums = {};
    follow_launch_ahead();
    _Pragma("unroll 1") for (unsigned slice = way; slice < slices && first < count;
                             slice += together * ways) {
        SumRun parts[together] = {};
        GFXTUNE_UNROLL
        for (int i = 0; i < together; i++)
            if (slice + i * ways < slices)
                parts[i] = load_partials(p, partials + (slice + i * ways) * slice_pitch(p), first);
        GFXTUNE_UNROLL
        for (int i = 0; i < together; i++)
            add_to(sums, parts[i]);
    }
    if (ways > 1) {
        shares[threadIdx.x] = sums;
        __syncthreads();
        for (unsigned other = 1; way == 0 && other < ways; other++)
            add_to(sums, shares[threadIdx.x + other * runs]);
    }
    if (way > 0 || first >= count)
        return;
    OutputSink sink{p, 0};
    Pack<gfxtune_out, adding_run> values;
    GFXTUNE_UNROLL
    for (int i = 0; i < adding_run; i++) {
        auto extra = sink.fetch_at<1>(place_at(p, least(first + i, count - 1)), 1);
        values.at[i] = sink.results<1>({{sums.at[i]}}, extra).at[0];
    }
    int valid = least(count - first, adding_run);
    store_pack(p.out + first, values, valid, is_whole_pack<adding_run>(p.out + first, valid));
}

} // namespace gfxtune

#endif
