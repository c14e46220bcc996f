#include "workgroup.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum {
    MOST_THREADS = 1024,
    WIDEST_WAVE = 64,
    STACK_BYTES = 256 << 10,
    MOST_COPIES = 256,
    SHARED_ALIGNMENT = 1024,
    NAN_BYTE = 0xff,
};

// As large as any kernel's struct, and passed as they are.
typedef struct {
    long words[256];
} Argument;

typedef enum { READY, AT_WAVE_OPERATION, AT_BARRIER, DONE } State;

// For __builtin_setjmp, which unlike swapcontext makes no system call.
typedef void *Continuation[5];

typedef struct {
    void *to;
    char data[16];
    unsigned bytes, group;
} Copy;

typedef struct {
    Continuation continuation;
    bool started;
    State state;
    WaveOperation *operation;
    void *operands;
    unsigned copies_started, copies_landed, copy_groups;
    Copy copies[MOST_COPIES];
} Fiber;

Position simulated;

static void (*entry)(Argument);
static Argument entry_argument;
static Continuation scheduler;
static Fiber fibers[MOST_THREADS], *running;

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
    running = &fibers[thread];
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

void simulate_start_copy(void *to, const void *from, unsigned valid, unsigned bytes) {
    simulate_require(running->copies_started - running->copies_landed < MOST_COPIES,
                     "too many copies are in flight");
    Copy *copy = &running->copies[running->copies_started++ % MOST_COPIES];
    *copy = (Copy){to, {0}, bytes, running->copy_groups};
    memcpy(copy->data, from, valid);
    memset(to, NAN_BYTE, bytes);
}

void simulate_close_copy_group(void) {
    running->copy_groups++;
}

void simulate_await_copy_groups(unsigned pending) {
    for (; running->copies_landed != running->copies_started; running->copies_landed++) {
        const Copy *copy = &running->copies[running->copies_landed % MOST_COPIES];
        if (copy->group + pending >= running->copy_groups)
            return;
        memcpy(copy->to, copy->data, copy->bytes);
    }
}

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
    for (;;) {
        void *lanes[WIDEST_WAVE];
        for (unsigned i = first; i < end; i++) {
            if (fibers[i].state == READY)
                resume(i);
            lanes[i - first] = fibers[i].operands;
        }
        unsigned waiting = release(first, end, AT_WAVE_OPERATION);
        if (!waiting)
            return;
        simulate_require(waiting == simulated.wave_size,
                         "part of a wave ran a wave-wide instruction");
        fibers[first].operation(lanes);
    }
}

static void run_workgroup(bool last_wave_first) {
    Dim3 size = simulated.block_size;
    unsigned threads = size.x * size.y * size.z, width = simulated.wave_size;
    unsigned waves = (threads + width - 1) / width;
    memset(simulated.shared, NAN_BYTE, simulated.shared_bytes);
    for (unsigned i = 0; i < threads; i++) {
        fibers[i].state = READY;
        fibers[i].copies_landed = fibers[i].copies_started;
    }
    do {
        for (unsigned i = 0; i < waves; i++) {
            unsigned first = (last_wave_first ? waves - 1 - i : i) * width;
            run_wave(first, first + width < threads ? first + width : threads);
        }
    } while (release(0, threads, AT_BARRIER));
}

void simulate_grid(void *kernel, const void *argument, unsigned long bytes, int last_wave_first) {
    memcpy((void *)&entry, (const void *)&kernel, sizeof entry);
    memcpy(&entry_argument, argument, bytes);
    // Of the exact size, for AddressSanitizer.
    simulate_require(
        posix_memalign((void **)&simulated.shared, SHARED_ALIGNMENT, simulated.shared_bytes) == 0,
        "out of memory");
    Dim3 *block = &simulated.block, grid = simulated.grid_size;
    for (block->z = 0; block->z < grid.z; block->z++)
        for (block->y = 0; block->y < grid.y; block->y++)
            for (block->x = 0; block->x < grid.x; block->x++)
                run_workgroup(last_wave_first);
    free(simulated.shared);
}
