// NVIDIA instructions that have no C++ spelling without the toolkit's headers.
#include <gfxtune/target.h>
#include <gfxtune/words.h>

// The simulator defines this guard to put its own in place of what follows.
#ifndef GFXTUNE_PTX_H
#define GFXTUNE_PTX_H

namespace ptx {

GFXTUNE_INLINE float f16_to_float(uint16_t bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

GFXTUNE_INLINE uint16_t f16_from_float(float value) {
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

GFXTUNE_INLINE uint16_t bf16_from_float(float value) {
    uint16_t bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

GFXTUNE_INLINE float exp2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

GFXTUNE_INLINE float reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

GFXTUNE_INLINE uint32_t shared_address(const void *pointer) {
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

// Copies `valid` bytes from global to shared memory, and zeroes the rest of BYTES.
template <int BYTES> GFXTUNE_INLINE void copy_async(void *to, const void *from, int valid) {
    if constexpr (BYTES == 16)
        asm volatile(
            "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
            "l"(from), "r"(valid));
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(shared_address(to)),
                     "l"(from), "r"(valid), "n"(BYTES));
}

// All the bytes, or zeros without a read. It takes fewer instructions than a length does.
template <int BYTES> GFXTUNE_INLINE void copy_async_if(void *to, const void *from, bool inside) {
    if constexpr (BYTES == 16)
        asm volatile(
            "{ .reg .pred skip; setp.eq.u32 skip, %2, 0;\n"
            "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, skip; }" ::"r"(shared_address(to)),
            "l"(from), "r"((unsigned)inside));
    else
        asm volatile("{ .reg .pred skip; setp.eq.u32 skip, %2, 0;\n"
                     "cp.async.ca.shared.global [%0], [%1], %3, skip; }" ::"r"(shared_address(to)),
                     "l"(from), "r"((unsigned)inside), "n"(BYTES));
}

GFXTUNE_INLINE void close_copy_group() {
    asm volatile("cp.async.commit_group;");
}

template <int PENDING> GFXTUNE_INLINE void await_copy_groups() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

// For a launch that `overlaps`.
GFXTUNE_INLINE void await_launch_ahead() {
    asm volatile("griddepcontrol.wait;" ::: "memory");
}

// Lets the next launch set itself up beside this one.
GFXTUNE_INLINE void admit_next_launch() {
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
}

// Four 8x8 matrices of 16-bit elements; lane l points at row l % 8 of matrix l / 8.
template <bool TRANSPOSE> GFXTUNE_INLINE void load_matrices(uint32_t (&to)[4], const void *row) {
    if constexpr (TRANSPOSE)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(shared_address(row)));
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(shared_address(row)));
}

#define GFXTUNE_MMA(shape_and_types, sum_register)                                                 \
    asm volatile("mma.sync.aligned." shape_and_types                                               \
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                \
                 : sum_register(sum[0]), sum_register(sum[1]), sum_register(sum[2]),               \
                   sum_register(sum[3])                                                            \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

// A 16x8 tile of sums gains the product over 32 bytes of k.
template <int DTYPE, class Sum>
GFXTUNE_INLINE void mma(Sum *sum, const uint32_t *a, const uint32_t *b) {
    if constexpr (DTYPE == GFXTUNE_F16)
        GFXTUNE_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
    else if constexpr (DTYPE == GFXTUNE_BF16)
        GFXTUNE_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
    else if constexpr (DTYPE == GFXTUNE_F8)
        GFXTUNE_MMA("m16n8k32.row.col.f32.e4m3.e4m3.f32", "+f");
    else
        GFXTUNE_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r");
}

template <int DTYPE> GFXTUNE_INLINE void mma(double *sum, const double *a, const double *b) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, "
                 "{%6}, {%0, %1, %2, %3};"
                 : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
                 : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#else
    GFXTUNE_UNROLL
    for (int half = 0; half < 2; half++)
        asm volatile(
            "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sum[2 * half]), "+d"(sum[2 * half + 1])
            : "d"(a[half]), "d"(b[0]));
#endif
}

// The same over 64 bytes of k, from Hopper on.
GFXTUNE_INLINE void mma_deep(double *sum, const double *a, const double *b) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, "
                 "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
                 : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
}

} // namespace ptx

#endif
