// A grouped GEMM on Hopper's TMA and wgmma.
#include <gfxtune/gpu/shared_tile.h>

#if GFXTUNE_A_BLOCK_K
#include <gfxtune/hopper/block_scaled_step.h>
#elif GFXTUNE_B_BLOCK_K
#include <gfxtune/hopper/widening_step.h>
#endif

#include <gfxtune/hopper/grouped_workgroup.h>

using namespace gfxtune;

struct Options : GroupedOptions {
    static constexpr int rows = BM, columns = BN, lines = KS, widths = WIDTHS;
    static constexpr int shared_bytes = KIB * 1024;
    static constexpr bool pingpong = PINGPONG, stream_k = !PINGPONG;
#if GFXTUNE_A_BLOCK_K
    static constexpr bool ahead = AHEAD;
    template <class S> using Step = BlockScaledStep<S>;
#elif GFXTUNE_B_BLOCK_K
    template <class S> using LeftTile = CodeTile<S>;
    template <class S> using Step = WideningStep<S>;
#endif
};

typedef GroupedWorkgroup<HopperShape<Options>> Workgroup;

// With half the shared memory, the next launch can start beside this one.
GFXTUNE_KERNEL __launch_bounds__(Workgroup::threads,
                                 227 / KIB) void kernel(const __grid_constant__ Launch launch) {
    GFXTUNE_ALIGNED_SHARED(shared, 1024);
    Workgroup::run(launch, shared);
}
