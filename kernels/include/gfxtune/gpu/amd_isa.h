// What CDNA and RDNA share: buffer loads, which check each lane's offset against a range and so
// need no branches, and a barrier that leaves them in flight.
#include <gfxtune/target.h>

// The simulator defines this guard to put its own in place of what follows.
#ifndef GFXTUNE_AMD_ISA_H
#define GFXTUNE_AMD_ISA_H

namespace isa {

typedef int Words __attribute__((ext_vector_type(4)));

// A range of global memory. Loads at offsets outside it give zeros.
typedef Words Buffer;

// Named as LLVM names it, since older compilers have no builtin for it.
__device__ Words load_words(Buffer, int offset, int scalar_offset,
                            int flags) __asm("llvm.amdgcn.raw.buffer.load.v4i32");

// For a value that is the same in every lane, which then lives in a scalar register.
GFXTUNE_INLINE int uniform(int value) {
    return __builtin_amdgcn_readfirstlane(value);
}

GFXTUNE_INLINE Buffer buffer(const void *start, unsigned bytes) {
    // Whole words. RDNA must also be told to check offsets in bytes.
    constexpr int format = GFXTUNE_WAVE_SIZE == 64 ? 0x27000 : 0x31027000;
    return {uniform((int)(uint64_t)start), uniform((int)((uint64_t)start >> 32 & 0xffff)),
            uniform((int)bytes), format};
}

GFXTUNE_INLINE void move(Buffer &buffer, int64_t bytes) {
    typedef int64_t Halves __attribute__((ext_vector_type(2)));
    auto halves = __builtin_bit_cast(Halves, buffer);
    halves.x += bytes;
    buffer = __builtin_bit_cast(Buffer, halves);
}

GFXTUNE_INLINE void resize(Buffer &buffer, unsigned bytes) {
    buffer.z = (int)bytes;
}

GFXTUNE_INLINE Words load(Buffer from, unsigned offset) {
    return load_words(from, (int)offset, 0, 0);
}

// One instruction on gfx950.
#ifdef __gfx950__
GFXTUNE_INLINE uint32_t bf16_pair(float low, float high) {
    typedef float Floats __attribute__((ext_vector_type(2)));
    typedef __bf16 Pair __attribute__((ext_vector_type(2)));
    return __builtin_bit_cast(uint32_t, __builtin_convertvector((Floats{low, high}), Pair));
}
#endif

// The compiler moves no instruction across it.
GFXTUNE_INLINE void keep_order() {
    __builtin_amdgcn_sched_barrier(0);
}

// Unlike __syncthreads, it waits for shared memory only.
GFXTUNE_INLINE void barrier() {
    keep_order();
#ifdef __GFX12__
    asm volatile("s_wait_dscnt 0\n\ts_barrier_signal -1\n\ts_barrier_wait -1" ::: "memory");
#else
    asm volatile("s_waitcnt lgkmcnt(0)\n\ts_barrier" ::: "memory");
#endif
    keep_order();
}

} // namespace isa

#endif
