// Runs a GPU kernel's workgroups on the host, a fiber for each thread. A wave runs as far ahead of
// the others as barriers let it, and shared memory starts as NaN, so a missing barrier shows.
// Kernels are compiled against this header too.
#ifndef GFXTUNE_SIMULATOR_WORKGROUP_H
#define GFXTUNE_SIMULATOR_WORKGROUP_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct {
    unsigned x, y, z;
} Dim3;

typedef struct {
    Dim3 grid_size, block_size, block, thread;
    unsigned wave_size, lane, shared_bytes;
    unsigned cluster_size, rank; // workgroups along x that run together, and the place among them
    char *shared;
} Position;

// Of the thread that is running.
extern Position simulated;

// Runs the grid that `simulated` describes. With `last_wave_first` the other end of a race wins.
void simulate_grid(void *kernel, const void *argument, unsigned long bytes, int last_wave_first);

void simulate_require(int condition, const char *complaint);
void simulate_barrier(void);

// Once every lane of the wave has come, `operation` runs once on what each gave as `mine`.
typedef void WaveOperation(void *const *lanes);
void simulate_wave(WaveOperation *operation, void *mine);
// Fails unless every lane gave the same.
WaveOperation simulate_require_uniform;

// A copy may land at any time until it is awaited, so its place holds NaN until then. Bytes from
// `valid` on are zero, and are not read.
void simulate_start_copy(void *to, const void *from, unsigned valid, unsigned bytes);
void simulate_close_copy_group(void);
void simulate_await_copy_groups(unsigned pending);

// One lane's part in a matrix instruction.
typedef struct {
    int instruction; // its place in the table of instructions.c
    const void *a, *b;
    void *sums;
    unsigned a_bytes, sums_bytes;
    int a_exponent, b_exponent; // of the scales for the lane's row and 32 positions of k
} MatrixOperands;

WaveOperation simulate_matrix_instruction;

// Conversions that are instructions, written apart from the kernels' own.
float simulate_f8_to_float(unsigned char bits);
unsigned short simulate_bf16_from_float(float value);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
