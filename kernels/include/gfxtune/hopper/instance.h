// The one product that a descriptor's parameters describe: `run_workgroup`, with its `threads` and
// `cluster_size`. docs/hopper.md says what each parameter means.
#ifndef GFXTUNE_HOPPER_INSTANCE_H
#define GFXTUNE_HOPPER_INSTANCE_H

#include <gfxtune/gpu/shared_tile.h>

#if BUFFERS
#include <gfxtune/hopper/persistent_workgroup.h>
#else
#include <gfxtune/hopper/split_workgroup.h>
#endif

#if GFXTUNE_B_BLOCK_K && !GFXTUNE_A_BLOCK_K
#include <gfxtune/hopper/widening_step.h>
#elif GFXTUNE_B_BLOCK_K
#include <gfxtune/hopper/block_scaled_step.h>
#endif
#if GATHER || WINDOWS
#include <gfxtune/hopper/conv_tiles.h>
#endif
#if GATHER == 2
#include <gfxtune/gpu/fold.h>
#endif

namespace gfxtune {

struct InstanceOptions : HopperOptions {
    static constexpr int rows = BM, columns = BN, lines = KS;
    static constexpr int cluster_rows = CM, cluster_columns = CN, slices = SPLIT;
    static constexpr int shared_bytes = KIB * 1024, buffers = BUFFERS;
#ifdef BAND
    static constexpr int band = BAND;
#endif
#if PINGPONG
    static constexpr bool pingpong = true;
#endif
#if SWAP
    static constexpr bool swapped = true;
#endif
#if STREAMK
    static constexpr bool stream_k = true;
#endif
#if AHEAD
    static constexpr bool ahead = true;
#endif
#if PREFETCH
    static constexpr int prefetch_bytes = PREFETCH * 1024;
#endif

#if GFXTUNE_B_BLOCK_K && !GFXTUNE_A_BLOCK_K
    template <class S> using LeftTile = CodeTile<S>;
    template <class S> using Step = WideningStep<S>;
#elif GFXTUNE_B_BLOCK_K
    static constexpr int widest_store = 64; // or the scales would cost a slot
    template <class S> using Step = BlockScaledStep<S>;
#elif GATHER
    static constexpr bool gathers = true;
    template <class S> using LeftTile = GatheredTile<S>;
#elif WINDOWS
    template <class S> using LeftTile = WindowTile<S>;
#endif
#if GATHER == 2
    static GFXTUNE_INLINE gfxtune_args product(const Launch &launch) {
        return folded(launch.p);
    }
#endif
};

typedef HopperShape<InstanceOptions> InstanceShape;
#if BUFFERS
typedef PersistentWorkgroup<InstanceShape> InstanceWorkgroup;
#else
typedef SplitWorkgroup<InstanceShape> InstanceWorkgroup;
#endif

constexpr int threads = InstanceWorkgroup::threads, cluster_size = InstanceShape::cluster_size;

GFXTUNE_INLINE void run_workgroup(const Launch &launch, char *shared) {
    InstanceWorkgroup::run(launch, shared);
}

} // namespace gfxtune

#endif
