// Runs a GPU kernel's workgroups on the host, a fiber for each thread. A wave runs as far ahead of
// the others as barriers let it, and shared memory starts as NaN, so a missing barrier shows.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ucontext.h>

#define __global__ __attribute__((visibility("default")))
#define __device__
#define __shared__ static
#define __forceinline__ inline
#define __launch_bounds__(...)
#define GFXTUNE_DYNAMIC_SHARED(name) char *name = simulator::shared

namespace simulator {

constexpr unsigned wave_size = SIMULATED_WAVE_SIZE, most_threads = 1024, stack_bytes = 128 << 10;
constexpr unsigned most_shared_bytes = 256 << 10;

struct Dim3 {
    unsigned x, y, z;
};

struct Shape {
    Dim3 grid, block;
    unsigned shared_bytes;
};

// As large as any kernel's struct, and passed on the stack as they are.
struct Argument {
    long words[256];
};

enum State { READY, AT_WAVE_BARRIER, AT_BLOCK_BARRIER, DONE };

struct Fiber {
    ucontext_t context;
    State state;
};

static Shape shape;
static Dim3 block_index;
static unsigned thread;
static void (*entry)(Argument);
static Argument argument;
static ucontext_t scheduler;
static Fiber fibers[most_threads];
alignas(64) static char stacks[most_threads][stack_bytes];
alignas(1024) static char shared[most_shared_bytes];

static void require(bool condition, const char *complaint) {
    if (!condition) {
        std::fprintf(stderr, "simulator: %s\n", complaint);
        std::exit(1);
    }
}

static unsigned lane() {
    return thread % wave_size;
}

static void wait(State state) {
    fibers[thread].state = state;
    swapcontext(&fibers[thread].context, &scheduler);
}

// Every lane of the wave gives a value and sees them all.
template <class T> struct Gathered {
    T of[wave_size];

    explicit Gathered(const T &mine) {
        static T given[wave_size];
        given[lane()] = mine;
        wait(AT_WAVE_BARRIER);
        std::memcpy(of, given, sizeof of);
        wait(AT_WAVE_BARRIER);
    }
};

static unsigned release(unsigned first, unsigned end, State state) {
    unsigned count = 0;
    for (unsigned i = first; i < end; i++) {
        if (fibers[i].state == state) {
            fibers[i].state = READY;
            count++;
        }
    }
    return count;
}

static void run_wave(unsigned first, unsigned end) {
    for (unsigned waiting = wave_size; waiting;) {
        for (thread = first; thread < end; thread++)
            if (fibers[thread].state == READY)
                swapcontext(&scheduler, &fibers[thread].context);
        waiting = release(first, end, AT_WAVE_BARRIER);
        require(waiting == 0 || waiting == wave_size, "part of a wave ran a wave-wide instruction");
    }
}

static void run_workgroup(unsigned threads) {
    std::memset(shared, 0xff, sizeof shared);
    for (unsigned i = 0; i < threads; i++) {
        fibers[i].state = READY;
        getcontext(&fibers[i].context);
        fibers[i].context.uc_stack = {stacks[i], 0, stack_bytes};
        makecontext(&fibers[i].context, [] { entry(argument), wait(DONE); }, 0);
    }
    do {
        for (unsigned first = 0; first < threads; first += wave_size)
            run_wave(first, first + wave_size < threads ? first + wave_size : threads);
    } while (release(0, threads, AT_BLOCK_BARRIER));
    const char *beyond = shared + shape.shared_bytes;
    require(beyond[0] == '\xff' &&
                !std::memcmp(beyond, beyond + 1, sizeof shared - shape.shared_bytes - 1),
            "a write past the end of shared memory");
}

} // namespace simulator

#define gridDim simulator::shape.grid
#define blockDim simulator::shape.block
#define blockIdx simulator::block_index
#define threadIdx                                                                                  \
    (simulator::Dim3{simulator::thread % blockDim.x, simulator::thread / blockDim.x % blockDim.y,  \
                     simulator::thread / blockDim.x / blockDim.y})

static void __syncthreads() {
    simulator::wait(simulator::AT_BLOCK_BARRIER);
}

extern "C" __global__ void simulate(void *kernel, const void *shape, const void *argument,
                                    size_t bytes) {
    std::memcpy(&simulator::shape, shape, sizeof simulator::shape);
    std::memcpy(&simulator::argument, argument, bytes);
    simulator::entry = (void (*)(simulator::Argument))kernel;
    for (blockIdx.z = 0; blockIdx.z < gridDim.z; blockIdx.z++)
        for (blockIdx.y = 0; blockIdx.y < gridDim.y; blockIdx.y++)
            for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++)
                simulator::run_workgroup(blockDim.x * blockDim.y * blockDim.z);
}
