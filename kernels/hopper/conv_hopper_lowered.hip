// Any convolution on Hopper's TMA and wgmma, once it is lowered.
#define GFXTUNE_QUICK_RECIPROCALS 1

#include <gfxtune/conv/copies.h>
#include <gfxtune/gpu/shared_tile.h>
#include <gfxtune/hopper/conv_workgroup.h>

using namespace gfxtune;

struct Options : HopperOptions {
    static constexpr int rows = BM, columns = BN, cluster_rows = CM, buffers = SCATTER ? 1 : 2;
    static constexpr int shared_bytes = KIB * 1024, tail = TAIL;
    static constexpr bool pingpong = PINGPONG, stream_k = STREAMK;
    static constexpr bool scatters = SCATTER, sliced = FILL > 0, planar = PLANAR;

    template <class S> using LeftTile = ConvLeftTile<S>;
    template <class S> using RightTile = ConvRightTile<S>;
};
typedef ConvWorkgroup<HopperShape<Options>> Workgroup;

#if CM > 1
#define CLUSTER __cluster_dims__(CM)
#else
#define CLUSTER
#endif

GFXTUNE_KERNEL __launch_bounds__(copy_threads) void lower(const __grid_constant__ Launch launch) {
    write_copies(Workgroup::Lowered(launch.p));
}

GFXTUNE_KERNEL CLUSTER __launch_bounds__(Workgroup::threads, Workgroup::per_sm) void kernel(
    const __grid_constant__ Launch launch) {
    GFXTUNE_ALIGNED_SHARED(shared, 1024);
    Workgroup::run(launch, shared);
}

#if FILL
GFXTUNE_KERNEL __launch_bounds__(adding_threads) void add(const __grid_constant__ Launch launch) {
    add_slices(launch.p, Workgroup::Lowered(launch.p).partials());
}
#endif
