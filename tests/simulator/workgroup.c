#include "workgroup.h"

#include "machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum {
    MOST_THREADS = 1024,
    WIDEST_WAVE = 64,
    STACK_BYTES = 256 << 10,
    SHARED_ALIGNMENT = 1024,
};

// As large as any kernel's struct, and passed as they are.
typedef struct {
    _Alignas(64) long words[256];
} Argument;

typedef enum { READY, AT_WAVE_OPERATION, AT_BARRIER, WAITING, DONE } State;

// For __builtin_setjmp, which unlike swapcontext makes no system call.
typedef void *Continuation[5];

typedef struct {
    void *to;
    char data[16];
    unsigned bytes;
} Copy;

typedef struct {
    Continuation continuation;
    bool started;
    State state;
    WaveOperation *operation;
    void *operands;
    const unsigned char *watched;
    unsigned char unwanted;
    Queue queues[QUEUE_KINDS];
} Fiber;

typedef struct {
    char *shared;
    unsigned live_threads;
} Workgroup;

Position simulated;

static void (*entry)(Argument);
static Argument entry_argument;
static Continuation scheduler;
static Fiber fibers[LARGEST_CLUSTER][MOST_THREADS], *running;
static Workgroup workgroups[LARGEST_CLUSTER];
static Queue unawaited;

void simulate_require(int condition, const char *complaint) {
    if (!condition) {
        fprintf(stderr, "simulate: %s\n", complaint);
        _Exit(1);
    }
}

__attribute__((noinline)) static void jump(Continuation to) {
    __builtin_longjmp(to, 1);
}

__attribute__((noinline)) static void pause_as(State state) {
    running->state = state;
    if (!__builtin_setjmp(running->continuation))
        jump(scheduler);
}

// A fiber serves its thread of every workgroup.
static void serve(void) {
    for (;;) {
        entry(entry_argument);
        workgroups[simulated.rank].live_threads--;
        pause_as(DONE);
    }
}

static void start_fiber(void) {
    static ucontext_t context;
    running->started = true;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    makecontext(&context, serve, 0);
    setcontext(&context);
}

__attribute__((noinline)) static void resume(unsigned thread) {
    Dim3 size = simulated.block_size;
    simulated.thread = (Dim3){thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
    simulated.lane = thread % simulated.wave_size;
    running = &fibers[simulated.rank][thread];
    if (__builtin_setjmp(scheduler))
        return;
    if (!running->started)
        start_fiber();
    jump(running->continuation);
}

void simulate_barrier(void) {
    pause_as(AT_BARRIER);
}

void simulate_wave(WaveOperation *operation, void *mine) {
    running->operation = operation;
    running->operands = mine;
    pause_as(AT_WAVE_OPERATION);
}

void simulate_require_uniform(void *const *lanes) {
    for (unsigned lane = 1; lane < simulated.wave_size; lane++)
        simulate_require(lanes[lane] == lanes[0], "lanes differ in a value that must be uniform");
}

void wait_while(const unsigned char *byte, unsigned char value) {
    running->watched = byte;
    running->unwanted = value;
    if (*byte == value)
        pause_as(WAITING);
}

Queue *thread_queue(QueueKind kind) {
    return &running->queues[kind];
}

Queue *cluster_queue(void) {
    return &unawaited;
}

char *shared_bytes_of(unsigned rank, unsigned offset, unsigned bytes) {
    simulate_require(rank < simulated.cluster_size && offset + bytes <= simulated.shared_bytes,
                     "an address lies outside shared memory");
    simulate_require(workgroups[rank].live_threads > 0,
                     "the shared memory of a workgroup is used after its end");
    return workgroups[rank].shared + offset;
}

static void land_copy(const void *data) {
    const Copy *copy = data;
    memcpy(copy->to, copy->data, copy->bytes);
}

void simulate_start_copy(void *to, const void *from, unsigned valid, unsigned bytes) {
    Copy copy = {to, {0}, bytes};
    memcpy(copy.data, from, valid);
    memset(to, NAN_BYTE, bytes);
    queue_add(thread_queue(COPIES), land_copy, &copy, sizeof copy);
}

void simulate_close_copy_group(void) {
    thread_queue(COPIES)->closed_groups++;
}

void simulate_await_copy_groups(unsigned pending) {
    queue_await(thread_queue(COPIES), pending);
}

static unsigned count_in(State state, unsigned first, unsigned end) {
    unsigned count = 0;
    for (unsigned i = first; i < end; i++)
        count += fibers[simulated.rank][i].state == state;
    return count;
}

static void release(State state, unsigned first, unsigned end) {
    for (unsigned i = first; i < end; i++)
        if (fibers[simulated.rank][i].state == state)
            fibers[simulated.rank][i].state = READY;
}

// This and run_workgroup return whether any thread went on.
static bool run_wave(unsigned first, unsigned end) {
    for (bool moved = false;;) {
        void *lanes[WIDEST_WAVE];
        for (unsigned i = first; i < end; i++) {
            const Fiber *fiber = &fibers[simulated.rank][i];
            if (fiber->state == READY ||
                (fiber->state == WAITING && *fiber->watched != fiber->unwanted)) {
                resume(i);
                moved = true;
            }
            lanes[i - first] = fiber->operands;
        }
        unsigned come = count_in(AT_WAVE_OPERATION, first, end);
        if (!come || count_in(WAITING, first, end))
            return moved;
        simulate_require(come == simulated.wave_size, "part of a wave ran a wave-wide instruction");
        release(AT_WAVE_OPERATION, first, end);
        fibers[simulated.rank][first].operation(lanes);
    }
}

static bool run_workgroup(unsigned threads, bool last_wave_first) {
    unsigned width = simulated.wave_size, waves = (threads + width - 1) / width;
    bool moved = false;
    for (unsigned i = 0; i < waves; i++) {
        unsigned first = (last_wave_first ? waves - 1 - i : i) * width;
        moved |= run_wave(first, first + width < threads ? first + width : threads);
    }
    if (count_in(AT_BARRIER, 0, threads) == workgroups[simulated.rank].live_threads)
        release(AT_BARRIER, 0, threads);
    return moved;
}

static void reset_workgroup(unsigned rank, unsigned threads) {
    memset(workgroups[rank].shared, NAN_BYTE, simulated.shared_bytes);
    workgroups[rank].live_threads = threads;
    for (unsigned i = 0; i < threads; i++) {
        fibers[rank][i].state = READY;
        for (int kind = 0; kind < QUEUE_KINDS; kind++)
            queue_discard(&fibers[rank][i].queues[kind]);
    }
}

// Each workgroup goes as far as it can before the next has a turn.
static void run_cluster(unsigned first_block, bool backwards) {
    Dim3 size = simulated.block_size;
    unsigned threads = size.x * size.y * size.z, count = simulated.cluster_size;
    for (unsigned rank = 0; rank < count; rank++)
        reset_workgroup(rank, threads);
    for (bool moved = true; moved || queue_finish_one(&unawaited, backwards);) {
        moved = false;
        for (unsigned i = 0; i < count; i++) {
            simulated.rank = backwards ? count - 1 - i : i;
            simulated.block.x = first_block + simulated.rank;
            simulated.shared = workgroups[simulated.rank].shared;
            while (run_workgroup(threads, backwards))
                moved = true;
        }
    }
    for (unsigned rank = 0; rank < count; rank++)
        simulate_require(workgroups[rank].live_threads == 0, "threads wait for ever");
}

void simulate_grid(void *kernel, const void *argument, unsigned long bytes, int last_wave_first) {
    memcpy((void *)&entry, (const void *)&kernel, sizeof entry);
    memcpy(&entry_argument, argument, bytes);
    Dim3 *block = &simulated.block, grid = simulated.grid_size;
    unsigned count = simulated.cluster_size;
    simulate_require(count <= LARGEST_CLUSTER && grid.x % count == 0,
                     "the grid is not made of whole clusters");
    // Of the exact size, for AddressSanitizer.
    for (unsigned rank = 0; rank < count; rank++)
        simulate_require(posix_memalign((void **)&workgroups[rank].shared, SHARED_ALIGNMENT,
                                        simulated.shared_bytes) == 0,
                         "out of memory");
    for (block->z = 0; block->z < grid.z; block->z++)
        for (block->y = 0; block->y < grid.y; block->y++)
            for (unsigned x = 0; x < grid.x; x += count)
                run_cluster(x, last_wave_first);
    for (unsigned rank = 0; rank < count; rank++)
        free(workgroups[rank].shared);
}
