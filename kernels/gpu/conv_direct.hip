// Convolution with few channels in a group, such as depthwise, where a matrix tile would be nearly
// empty. A thread takes one column and ROWS rows in each of GROUPS neighbouring groups.
#include <gfxtune/gpu/split_k.h>

using namespace gfxtune;

// With GROUPS > 1 a group is one channel, and the channels of a pixel are one load.
template <int SIDE>
GFXTUNE_INLINE Pack<gfxtune_in, GROUPS> load_groups(const gfxtune_args &p, int64_t group,
                                                    gfxtune_part row, gfxtune_part k) {
    int64_t offset;
    Pack<gfxtune_in, GROUPS> values = {};
    if (!gfxtune_join(&p, SIDE, row, k, &offset))
        return values;
    const gfxtune_in *from = gfxtune_factor(&p, SIDE, group) + offset;
    if (!gfxtune_is_filter(SIDE))
        return load_pack<GROUPS>(from, GROUPS, true);
    GFXTUNE_UNROLL
    for (int i = 0; i < GROUPS; i++)
        values.at[i] = from[i * gfxtune_group_stride(&p, SIDE)];
    return values;
}

GFXTUNE_INLINE void store_groups(const gfxtune_args &p, int64_t group, unsigned part, int64_t m,
                                 int64_t n, const Pack<gfxtune_sum, GROUPS> &sums) {
    if constexpr (SPLIT == 1 && GROUPS > 1 && !GFXTUNE_FOR_WEIGHT) {
        OutputSink sink{p, group};
        sink.store(sink.open<GROUPS>(m, n, GROUPS), sums);
        return;
    }
    int64_t row = GFXTUNE_OUT_ROW_MAJOR ? m : n, column = GFXTUNE_OUT_ROW_MAJOR ? n : m;
    GFXTUNE_UNROLL
    for (int i = 0; i < GROUPS; i++) {
        auto sink = sink_of_slice(p, (group + i) * SPLIT + part);
        sink.store(sink.template open<1>(row, column, 1), Pack<gfxtune_sum, 1>{{sums.at[i]}});
    }
}

GFXTUNE_KERNEL __launch_bounds__(256) void kernel(gfxtune_args p) {
    gfxtune_sizes sizes = gfxtune_natural_sizes(&p);
    // Neighbouring threads take whichever lies side by side in memory: channels or pixels.
    int64_t bands = gfxtune_ceil_div(sizes.rows, ROWS), bundles = sizes.batch / GROUPS;
    int64_t extents[] = {GFXTUNE_CHANNELS_LAST ? bands : bundles, sizes.columns,
                         GFXTUNE_CHANNELS_LAST ? bundles : bands};
    int32_t at[3];
    unsigned part = gfxtune_split(blockIdx.x * 256 + threadIdx.x, extents, 3, at);
    if (part >= SPLIT)
        return;
    int64_t group = at[GFXTUNE_CHANNELS_LAST ? 2 : 0] * GROUPS,
            first_m = (int64_t)at[GFXTUNE_CHANNELS_LAST ? 0 : 2] * ROWS;

    gfxtune_part rows[ROWS], column = gfxtune_row_part(&p, GFXTUNE_SIDE_B, at[1]);
    GFXTUNE_UNROLL
    for (int i = 0; i < ROWS; i++)
        rows[i] = gfxtune_row_part(&p, GFXTUNE_SIDE_A, gfxtune_min(first_m + i, sizes.rows - 1));
    Pack<gfxtune_sum, GROUPS> sums[ROWS] = {};
    Slice slice(sizes, part, 1);
    for (int64_t k = slice.first_k; k < slice.first_k + slice.depth; k++) {
        auto b =
            load_groups<GFXTUNE_SIDE_B>(p, group, column, gfxtune_k_part(&p, GFXTUNE_SIDE_B, k));
        GFXTUNE_UNROLL
        for (int i = 0; i < ROWS; i++) {
            auto a = load_groups<GFXTUNE_SIDE_A>(p, group, rows[i],
                                                 gfxtune_k_part(&p, GFXTUNE_SIDE_A, k));
            GFXTUNE_UNROLL
            for (int j = 0; j < GROUPS; j++)
                sums[i].at[j] += gfxtune_read_in(a.at, j) * gfxtune_read_in(b.at, j);
        }
    }
    GFXTUNE_UNROLL
    for (int i = 0; i < ROWS; i++)
        if (first_m + i < sizes.rows)
            store_groups(p, group, part, first_m + i, at[1], sums[i]);
}
