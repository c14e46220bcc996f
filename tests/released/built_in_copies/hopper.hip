// A product on Hopper's copy engine and warp-group matrix instruction.
#ifdef GFXTUNE_OP_GEMM
#define GATHER 0
#define WINDOWS 0
#include <gfxtune/hopper/repack.h>
#endif

#if BUFFERS
#include <gfxtune/hopper/persistent.h>
#else
#include <gfxtune/hopper/split.h>
#endif

using namespace gfxtune;

#if CM * CN * SPLIT > 1
#define CLUSTER __cluster_dims__(cluster_size)
#else
#define CLUSTER
#endif

// With half the shared memory, the next launch can start beside this one.
GFXTUNE_KERNEL CLUSTER
__launch_bounds__(threads, 227 / KIB) void kernel(const __grid_constant__ Launch launch) {
    GFXTUNE_ALIGNED_SHARED(shared, 1024);
    run_workgroup(launch, shared);
}

#if GATHER == 2
GFXTUNE_KERNEL __launch_bounds__(256) void fold(const __grid_constant__ Launch launch) {
    write_folded(launch.p);
}
#endif
