// The sink (see sinks.h) of a grouped GEMM: it applies the epilogue, the gate and the pair's
// weight, and puts each row where the routing says.
#ifndef GFXTUNE_ROUTED_SINK_H
#define GFXTUNE_ROUTED_SINK_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/product.h>

namespace gfxtune {

struct RoutedSink {
    static constexpr int per_output = GFXTUNE_SUMS_PER_OUTPUT, gate_run = GFXTUNE_GATE_RUN;
    // A run has each g with its u.
    static constexpr int shortest_run = per_output * gate_run;
    static constexpr int per_access = per_output * widest_access / sizeof(gfxtune_out);
    static constexpr int usual_run = per_access < 8 ? per_access : 8;
    static constexpr int longest_run = shortest_run > usual_run ? shortest_run : usual_run;

    const gfxtune_args &p;
    int64_t group;

    template <int N> struct Place {
        gfxtune_route route;
        int column, valid; // of the output
    };

    template <int N> GFXTUNE_INLINE Place<N> open(int64_t row, int64_t column, int valid) const {
        return {gfxtune_route_of(&p, row), (int)column / per_output, valid / per_output};
    }

    template <int N>
    GFXTUNE_INLINE void store(const Place<N> &place, Pack<gfxtune_sum, N> sums) const {
        static_assert(N % shortest_run == 0, "a run parts a g from its u");
        Pack<gfxtune_out, N / per_output> values;
        GFXTUNE_UNROLL
        for (int i = 0; i < N / per_output; i++) {
            int g = i / gate_run * shortest_run + i % gate_run;
            gfxtune_sum own[] = {sums.at[g], sums.at[g + shortest_run - gate_run]};
            values.at[i] = gfxtune_grouped_result(&p, group, place.route,
                                                  place.column + (i < place.valid ? i : 0), own);
        }
        gfxtune_out *to = p.out + place.route.out_row * p.ldc + place.column;
        store_pack(to, values, place.valid, is_whole_pack<N / per_output>(to, place.valid));
    }
};

} // namespace gfxtune

#endif
