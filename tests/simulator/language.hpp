// The kernel language that HIP and CUDA share, on top of workgroup.h.
#pragma once

#include "workgroup.h"

#define __global__ __attribute__((visibility("default")))
#define __device__
#define __shared__ static
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __syncthreads simulate_barrier
#define GFXTUNE_ALIGNED_SHARED(name, bytes) char *name = simulated.shared

#define gridDim simulated.grid_size
#define blockDim simulated.block_size
#define blockIdx simulated.block
#define threadIdx simulated.thread

struct LaneExchange {
    int given, lane, taken;
};

static void exchange_lanes(void *const *lanes) {
    auto all = (LaneExchange *const *)lanes;
    for (unsigned i = 0; i < simulated.wave_size; i++) {
        simulate_require((unsigned)all[i]->lane < simulated.wave_size, "there is no such lane");
        all[i]->taken = all[all[i]->lane]->given;
    }
}

static int simulate_shuffle(int value, int lane) {
    LaneExchange mine = {value, lane};
    simulate_wave(exchange_lanes, &mine);
    return mine.taken;
}
