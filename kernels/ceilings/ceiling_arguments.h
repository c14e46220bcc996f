// The kernels in this folder measure how fast a device can move bytes and multiply, at best. They
// compute nothing of use. cpu.c and gpu.hip each have read_memory, copy_memory and
// multiply_vectors; with USES_MATRIX_CORES, gpu.hip has multiply_matrices too.
#ifndef GFXTUNE_CEILINGS_ARGUMENTS_H
#define GFXTUNE_CEILINGS_ARGUMENTS_H

enum { GFXTUNE_CEILING_THREADS = 256 };

typedef struct {
    double flops; // that a kernel which multiplies has done
    // On a CPU, the longest that a thread ran. The time that it waited for a core does not count.
    double busy_us;
} gfxtune_ceiling_report;

typedef struct {
    void *memory;   // all zeros; a copy moves its first half to its second
    int64_t bytes;  // a multiple of 1 MiB
    int64_t rounds; // of multiplying
    gfxtune_ceiling_report *report;
} gfxtune_ceiling_args;

#endif
