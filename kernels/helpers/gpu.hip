// The helpers on GPUs. In a decode step their cost is that of a launch, so no workgroup waits for
// another, and one launch both sorts and quantizes.
#include "shares.h"

#define HELPER_KERNEL GFXTUNE_KERNEL __launch_bounds__(GFXTUNE_HELPER_THREADS, 4)

// Threads combine their values in sets, and then combine the sets.
constexpr int threads = GFXTUNE_HELPER_THREADS, set_size = 16, sets = threads / set_size;

// From Hopper on, a helper is set up while the launch ahead of it ends.
GFXTUNE_INLINE void await_launch_ahead() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    ptx::await_launch_ahead();
#endif
}

GFXTUNE_INLINE uint32_t largest_of(const uint32_t *values, int count) {
    uint32_t largest = 0;
    for (int i = 0; i < count; i++)
        largest = larger_bits(largest, values[i]);
    return largest;
}

// Every thread of the workgroup calls it, once.
GFXTUNE_INLINE uint32_t largest_in_team(uint32_t mine, int team) {
    __shared__ uint32_t of_thread[threads], of_set[sets];
    int thread = threadIdx.x, first = thread & -team;
    of_thread[thread] = mine;
    __syncthreads();
    if (team <= set_size)
        return largest_of(of_thread + first, team);
    if (thread < sets)
        of_set[thread] = largest_of(of_thread + thread * set_size, set_size);
    __syncthreads();
    return largest_of(of_set + first / set_size, team / set_size);
}

HELPER_KERNEL void measure(gfxtune_helper_args p) {
    await_launch_ahead();
    uint32_t largest =
        largest_in_team(largest_in_rows(&p, blockIdx.x, gridDim.x, threadIdx.x, threads), threads);
    if (threadIdx.x == 0)
        p.quantizing.maxima[blockIdx.x] = largest;
}

struct Counts {
    int32_t earlier, own; // pairs of the groups before this workgroup's, and of its own
};

// The first row of this thread's pairs: after the earlier groups', and the earlier threads'.
GFXTUNE_INLINE int32_t first_row(Counts mine) {
    __shared__ Counts of_thread[threads], of_set[sets];
    int thread = threadIdx.x;
    of_thread[thread] = mine;
    __syncthreads();
    Counts total = {0, 0};
    int32_t row = 0;
    GFXTUNE_UNROLL
    for (int i = 0; i < set_size; i++) {
        Counts other = of_thread[(thread & -set_size) + i];
        total = {total.earlier + other.earlier, total.own + other.own};
        row += i < thread % set_size ? other.own : 0;
    }
    if (thread % set_size == 0)
        of_set[thread / set_size] = total;
    __syncthreads();
    GFXTUNE_UNROLL
    for (int i = 0; i < sets; i++)
        row += of_set[i].earlier + (i < thread / set_size ? of_set[i].own : 0);
    return row;
}

// Each group's workgroup reads all the ids, neighbours by neighbouring threads. So a group's pairs
// are ordered by thread first, which is always the same order, though not an ascending one.
GFXTUNE_INLINE void sort_group(const gfxtune_routes &routes, const gfxtune_sorting &sorted,
                               int64_t group) {
    int64_t count = routes.tokens * routes.top_k;
    Counts mine = {0, 0};
#pragma unroll 8
    for (int64_t pair = threadIdx.x; pair < count; pair += threads) {
        int64_t its = group_of(&routes, pair);
        mine = {mine.earlier + (its < group), mine.own + (its == group)};
    }
    int32_t row = first_row(mine), end = row + mine.own;
    constexpr int batch = 8; // of loads, which the stores would otherwise hold up
    for (int64_t first = threadIdx.x; row < end; first += batch * threads) {
        bool is_own[batch];
        GFXTUNE_UNROLL
        for (int i = 0; i < batch; i++)
            is_own[i] = group_of(&routes, gfxtune_min(first + i * threads, count - 1)) == group;
        GFXTUNE_UNROLL
        for (int i = 0; i < batch; i++)
            if (is_own[i] && row < end)
                sorted.pairs[row++] = (int32_t)(first + i * threads);
    }
    if (threadIdx.x == threads - 1)
        sorted.ends[group] = end;
    for (int64_t pair = group * threads + threadIdx.x; pair < count;
         pair += routes.groups * threads)
        sorted.weights[pair] = weight_of(&routes, pair);
}

HELPER_KERNEL void prepare(gfxtune_helper_args p) {
    uint32_t sorters = p.sorting.ends ? (uint32_t)p.routes.groups : 0;
    await_launch_ahead();
    if (blockIdx.x < sorters)
        return sort_group(p.routes, p.sorting, blockIdx.x);
    int team = gfxtune_team_size(&p.quantizing), member = threadIdx.x & (team - 1);
    uint32_t block = (blockIdx.x - sorters) * (threads / team) + threadIdx.x / team;
    Share share = share_of_block(&p.quantizing, block, member, team);
    uint32_t largest = largest_in_team(largest_in_share(&p, &share, member, team), team);
    if (share.first_row < share.end_row)
        quantize_share(&p, &share, largest, member == 0);
}

HELPER_KERNEL void sum_slots(gfxtune_helper_args p) {
    await_launch_ahead();
    sum_share(&p, (int64_t)blockIdx.x * threads + threadIdx.x);
}
