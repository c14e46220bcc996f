// Four warps' matrix instruction: 64 x BN sums gain the product over 32 bytes of k, of two factors
// in shared memory. It runs in the background, between begin_products and await_products.
#include <gfxtune/kernel.h>

// The simulator defines this guard to put its own in place of what follows.
#ifndef GFXTUNE_HOPPER_WGMMA_H
#define GFXTUNE_HOPPER_WGMMA_H

// An asm statement has to spell out every register: BN / 2 of them.
#define GFXTUNE_NAMES_16 "%3, %4, %5, %6, %7, %8, %9, %10"
#define GFXTUNE_NAMES_32 GFXTUNE_NAMES_16 ", %11, %12, %13, %14, %15, %16, %17, %18"
#define GFXTUNE_NAMES_48 GFXTUNE_NAMES_32 ", %19, %20, %21, %22, %23, %24, %25, %26"
#define GFXTUNE_NAMES_64 GFXTUNE_NAMES_48 ", %27, %28, %29, %30, %31, %32, %33, %34"
#define GFXTUNE_NAMES_80 GFXTUNE_NAMES_64 ", %35, %36, %37, %38, %39, %40, %41, %42"
#define GFXTUNE_NAMES_96 GFXTUNE_NAMES_80 ", %43, %44, %45, %46, %47, %48, %49, %50"
#define GFXTUNE_NAMES_112 GFXTUNE_NAMES_96 ", %51, %52, %53, %54, %55, %56, %57, %58"
#define GFXTUNE_NAMES_128 GFXTUNE_NAMES_112 ", %59, %60, %61, %62, %63, %64, %65, %66"
#define GFXTUNE_NAMES_144 GFXTUNE_NAMES_128 ", %67, %68, %69, %70, %71, %72, %73, %74"
#define GFXTUNE_NAMES_160 GFXTUNE_NAMES_144 ", %75, %76, %77, %78, %79, %80, %81, %82"
#define GFXTUNE_NAMES_176 GFXTUNE_NAMES_160 ", %83, %84, %85, %86, %87, %88, %89, %90"
#define GFXTUNE_NAMES_192 GFXTUNE_NAMES_176 ", %91, %92, %93, %94, %95, %96, %97, %98"
#define GFXTUNE_NAMES_208 GFXTUNE_NAMES_192 ", %99, %100, %101, %102, %103, %104, %105, %106"
#define GFXTUNE_NAMES_224 GFXTUNE_NAMES_208 ", %107, %108, %109, %110, %111, %112, %113, %114"
#define GFXTUNE_NAMES_240 GFXTUNE_NAMES_224 ", %115, %116, %117, %118, %119, %120, %121, %122"
#define GFXTUNE_NAMES_256 GFXTUNE_NAMES_240 ", %123, %124, %125, %126, %127, %128, %129, %130"

#define GFXTUNE_FOUR(i)                                                                            \
    GFXTUNE_SUM(sums[i]), GFXTUNE_SUM(sums[i + 1]), GFXTUNE_SUM(sums[i + 2]),                      \
        GFXTUNE_SUM(sums[i + 3])
#define GFXTUNE_EIGHT(i) GFXTUNE_FOUR(i), GFXTUNE_FOUR(i + 4)
#define GFXTUNE_SUMS_16 GFXTUNE_EIGHT(0)
#define GFXTUNE_SUMS_32 GFXTUNE_SUMS_16, GFXTUNE_EIGHT(8)
#define GFXTUNE_SUMS_48 GFXTUNE_SUMS_32, GFXTUNE_EIGHT(16)
#define GFXTUNE_SUMS_64 GFXTUNE_SUMS_48, GFXTUNE_EIGHT(24)
#define GFXTUNE_SUMS_80 GFXTUNE_SUMS_64, GFXTUNE_EIGHT(32)
#define GFXTUNE_SUMS_96 GFXTUNE_SUMS_80, GFXTUNE_EIGHT(40)
#define GFXTUNE_SUMS_112 GFXTUNE_SUMS_96, GFXTUNE_EIGHT(48)
#define GFXTUNE_SUMS_128 GFXTUNE_SUMS_112, GFXTUNE_EIGHT(56)
#define GFXTUNE_SUMS_144 GFXTUNE_SUMS_128, GFXTUNE_EIGHT(64)
#define GFXTUNE_SUMS_160 GFXTUNE_SUMS_144, GFXTUNE_EIGHT(72)
#define GFXTUNE_SUMS_176 GFXTUNE_SUMS_160, GFXTUNE_EIGHT(80)
#define GFXTUNE_SUMS_192 GFXTUNE_SUMS_176, GFXTUNE_EIGHT(88)
#define GFXTUNE_SUMS_208 GFXTUNE_SUMS_192, GFXTUNE_EIGHT(96)
#define GFXTUNE_SUMS_224 GFXTUNE_SUMS_208, GFXTUNE_EIGHT(104)
#define GFXTUNE_SUMS_240 GFXTUNE_SUMS_224, GFXTUNE_EIGHT(112)
#define GFXTUNE_SUMS_256 GFXTUNE_SUMS_240, GFXTUNE_EIGHT(120)

// Only 16-bit factors can be transposed.
#define GFXTUNE_SUM "+f"
#if GFXTUNE_DTYPE == GFXTUNE_F16
#define GFXTUNE_TYPES "k16.f32.f16.f16"
#elif GFXTUNE_DTYPE == GFXTUNE_BF16
#define GFXTUNE_TYPES "k16.f32.bf16.bf16"
#elif GFXTUNE_DTYPE == GFXTUNE_F8
#define GFXTUNE_TYPES "k32.f32.e4m3.e4m3"
#else
#define GFXTUNE_TYPES "k32.s32.s8.s8"
#undef GFXTUNE_SUM
#define GFXTUNE_SUM "+r"
#endif

#define GFXTUNE_WGMMA_OF(n, modifiers)                                                             \
    asm volatile(                                                                                  \
        "{ .reg .pred p; setp.ne.b32 p, %2, 0; wgmma.mma_async.sync.aligned.m64n" #n GFXTUNE_TYPES \
        " {" GFXTUNE_NAMES_##n "}, %0, %1, p" modifiers "; }"                                      \
        : "+l"(left), "+l"(right), "+r"(keeps), GFXTUNE_SUMS_##n)
#define GFXTUNE_WGMMA(n, modifiers) GFXTUNE_WGMMA_OF(n, modifiers)

namespace ptx {

// Without `keeps`, the product replaces the sums.
template <int DTYPE, bool LEFT_K_MAJOR, bool RIGHT_K_MAJOR>
GFXTUNE_INLINE void multiply(gfxtune_sum (&sums)[BN / 2], uint64_t left, uint64_t right,
                             int keeps) {
    if constexpr (DTYPE == GFXTUNE_I8)
        GFXTUNE_WGMMA(BN, "");
    else if constexpr (DTYPE == GFXTUNE_F8)
        GFXTUNE_WGMMA(BN, ", 1, 1");
    else if constexpr (LEFT_K_MAJOR && RIGHT_K_MAJOR)
        GFXTUNE_WGMMA(BN, ", 1, 1, 0, 0");
    else if constexpr (LEFT_K_MAJOR)
        GFXTUNE_WGMMA(BN, ", 1, 1, 0, 1");
    else if constexpr (RIGHT_K_MAJOR)
        GFXTUNE_WGMMA(BN, ", 1, 1, 1, 0");
    else
        GFXTUNE_WGMMA(BN, ", 1, 1, 1, 1");
}

GFXTUNE_INLINE void begin_products() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

GFXTUNE_INLINE void close_products() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int PENDING> GFXTUNE_INLINE void await_products() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// Keeps the compiler from reading sums before they are awaited.
GFXTUNE_INLINE void settle(gfxtune_sum (&sums)[BN / 2]) {
    GFXTUNE_UNROLL
    for (int i = 0; i < BN / 2; i++)
        asm volatile("" : GFXTUNE_SUM(sums[i])::"memory");
}

} // namespace ptx

#endif
