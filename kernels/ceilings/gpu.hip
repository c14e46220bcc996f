// The ceilings of a GPU. Operands stay in registers or shared memory, and a launch is over before
// the card can reach its power limit, so no real kernel multiplies faster.
#include <gfxtune/kernel.h>

#include "ceiling_arguments.h"

#define CEILING_KERNEL GFXTUNE_KERNEL __launch_bounds__(GFXTUNE_CEILING_THREADS)

struct alignas(16) Chunk {
    uint32_t words[4];
};

constexpr int chunks_in_flight = 4;

GFXTUNE_INLINE int64_t thread_count() {
    return (int64_t)gridDim.x * GFXTUNE_CEILING_THREADS;
}

// Gives `use` each of the first `count` chunks with its index, and keeps several loads in flight.
template <class Use>
GFXTUNE_INLINE void for_each_chunk(const Chunk *chunks, int64_t count, Use use) {
    constexpr int64_t run = chunks_in_flight * GFXTUNE_CEILING_THREADS;
    for (int64_t first = blockIdx.x * run + threadIdx.x; first < count; first += gridDim.x * run) {
        Chunk loaded[chunks_in_flight];
        GFXTUNE_UNROLL
        for (int i = 0; i < chunks_in_flight; i++)
            loaded[i] = chunks[first + i * GFXTUNE_CEILING_THREADS];
        GFXTUNE_UNROLL
        for (int i = 0; i < chunks_in_flight; i++)
            use(loaded[i], first + i * GFXTUNE_CEILING_THREADS);
    }
}

// `total` is zero, but the compiler cannot know that, and so keeps the work that made it.
GFXTUNE_INLINE void report(const gfxtune_ceiling_args &p, double total, double flops_a_thread) {
    if (total != 0 || (blockIdx.x == 0 && threadIdx.x == 0))
        p.report->flops = flops_a_thread * thread_count();
}

CEILING_KERNEL void read_memory(gfxtune_ceiling_args p) {
    uint32_t seen = 0;
    for_each_chunk((const Chunk *)p.memory, p.bytes / sizeof(Chunk), [&](Chunk chunk, int64_t) {
        seen |= chunk.words[0] | chunk.words[1] | chunk.words[2] | chunk.words[3];
    });
    report(p, seen, 0);
}

CEILING_KERNEL void copy_memory(gfxtune_ceiling_args p) {
    int64_t half = p.bytes / 2 / sizeof(Chunk);
    Chunk *chunks = (Chunk *)p.memory;
    for_each_chunk(chunks, half, [&](Chunk chunk, int64_t i) { chunks[half + i] = chunk; });
}

CEILING_KERNEL void multiply_vectors(gfxtune_ceiling_args p) {
    constexpr int count = 16, repeats = 16;
    const gfxtune_real *zeros = (const gfxtune_real *)p.memory + threadIdx.x;
    gfxtune_real factor = zeros[count], sums[count], total = 0;
    GFXTUNE_UNROLL
    for (int i = 0; i < count; i++)
        sums[i] = zeros[i];
    for (int round = 0; round < (int)p.rounds; round++) {
        GFXTUNE_UNROLL
        for (int i = 0; i < count * repeats; i++)
            sums[i % count] = sums[i % count] * factor + 1;
    }
    GFXTUNE_UNROLL
    for (int i = 0; i < count; i++)
        total += sums[i] - 1;
    report(p, total, 2.0 * count * repeats * p.rounds);
}

#if USES_MATRIX_CORES && __CUDA_ARCH__ == 900 && GFXTUNE_DTYPE != GFXTUNE_F64
// Hopper reaches its peak only with wgmma.
#include <gfxtune/hopper/descriptors.h>
#include <gfxtune/hopper/wgmma.h>

CEILING_KERNEL void multiply_matrices(gfxtune_ceiling_args p) {
    constexpr int rows = 64, columns = 256, depth = 32 / sizeof(gfxtune_in), group = 128;
    constexpr int line_bytes = 128, repeats = 8;
    __shared__ __align__(1024) Chunk tile[columns * line_bytes / sizeof(Chunk)];
    for (unsigned i = threadIdx.x; i < sizeof tile / sizeof(Chunk); i += GFXTUNE_CEILING_THREADS)
        tile[i] = {};
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    uint64_t factor = ptx::describe_factor((uint32_t)__cvta_generic_to_shared(tile), 16);
    gfxtune_sum sums[rows * columns / group] = {}, total = 0;
    for (int round = 0; round < (int)p.rounds; round++) {
        ptx::begin_products();
        GFXTUNE_UNROLL
        for (int i = 0; i < repeats; i++)
            ptx::multiply<GFXTUNE_DTYPE, true, true>(sums, factor, factor, 1);
        ptx::close_products();
        ptx::await_products<0>();
        ptx::settle(sums);
    }
    GFXTUNE_UNROLL
    for (gfxtune_sum sum : sums)
        total += sum;
    report(p, total, 2.0 * rows * columns * depth / group * repeats * p.rounds);
}

#elif USES_MATRIX_CORES
#define GFXTUNE_DEEP_TILES 1
#ifdef __CUDA_ARCH__
#include <gfxtune/gpu/ptx.h>
#endif
#include <gfxtune/gpu/matrix_core.h>

template <class Sums, class Fragment>
GFXTUNE_INLINE void multiply_pair(Sums &sums, const Fragment *left, const Fragment *right) {
#ifdef __AMDGCN__
    if constexpr (gfxtune::has_multiply_two)
        return multiply_two(sums, left, right);
#endif
    multiply(sums, left[0], right[0]);
    multiply(sums, left[1], right[1]);
}

CEILING_KERNEL void multiply_matrices(gfxtune_ceiling_args p) {
    using namespace gfxtune;
    constexpr int side = 16, count = 8;
    const Fragment *zeros = (const Fragment *)p.memory + threadIdx.x;
    Fragment left[2] = {zeros[0], zeros[1]}, right[2] = {zeros[2], zeros[3]};
    Sums sums[count];
    GFXTUNE_UNROLL
    for (int i = 0; i < count; i++)
        sums[i] = ((const Sums *)p.memory)[threadIdx.x + i];
    for (int round = 0; round < (int)p.rounds; round++) {
        GFXTUNE_UNROLL
        for (int i = 0; i < count; i++)
            multiply_pair(sums[i], left, right);
    }
    gfxtune_sum total = 0;
    GFXTUNE_UNROLL
    for (int i = 0; i < count * sums_per_lane; i++)
        total += sums[i / sums_per_lane].at[i % sums_per_lane];
    report(p, total, 2.0 * side * side * 2 * fragment_k / GFXTUNE_WAVE_SIZE * count * p.rounds);
}
#endif
