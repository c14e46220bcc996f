// The CDNA instructions that have no builtin in every compiler that ROCm has shipped.
#include <gfxtune/target.h>

// The simulator defines this guard to put its own in place of what follows.
#ifndef GFXTUNE_CDNA_ISA_H
#define GFXTUNE_CDNA_ISA_H

namespace isa {

typedef int Words __attribute__((ext_vector_type(4)));

// A range of global memory. Loads at offsets outside it give zeros.
typedef Words Buffer;

__device__ Words load_words(Buffer, int offset, int scalar_offset,
                            int flags) __asm("llvm.amdgcn.raw.buffer.load.v4i32");
__device__ void load_lds(Buffer, __attribute__((address_space(3))) void *to, int bytes, int offset,
                         int scalar_offset, int constant_offset,
                         int flags) __asm("llvm.amdgcn.raw.buffer.load.lds");

// For a value that is the same in every lane, which then lives in a scalar register.
GFXTUNE_INLINE int uniform(int value) {
    return __builtin_amdgcn_readfirstlane(value);
}

GFXTUNE_INLINE Buffer buffer(const void *start, unsigned bytes) {
    constexpr int whole_words = 0x27000; // the descriptor's format
    return {uniform((int)(uint64_t)start), uniform((int)((uint64_t)start >> 32 & 0xffff)),
            uniform((int)bytes), whole_words};
}

GFXTUNE_INLINE Words load(Buffer from, unsigned offset) {
    return load_words(from, (int)offset, 0, 0);
}

// The wave's lanes fill shared memory from `to` on, in their order.
template <int BYTES> GFXTUNE_INLINE void load_to_shared(char *to, Buffer from, unsigned offset) {
    load_lds(from, (__attribute__((address_space(3))) void *)to, BYTES, (int)offset, 0, 0, 0);
}

GFXTUNE_INLINE void await_loads_to_shared() {
    asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
}

// The compiler moves no instruction across it.
GFXTUNE_INLINE void keep_order() {
    __builtin_amdgcn_sched_barrier(0);
}

// Asks that the code since the last barrier be ordered as ROUNDS of a write to shared memory, a
// global load and some matrix instructions.
template <int ROUNDS, int PRODUCTS, bool WRITES> GFXTUNE_INLINE void interleave() {
#if __has_builtin(__builtin_amdgcn_sched_group_barrier)
    constexpr int matrix = 0x8, global_memory = 0x10, shared_write = 0x200;
    GFXTUNE_UNROLL
    for (int round = 0; round < ROUNDS; round++) {
        if constexpr (WRITES)
            __builtin_amdgcn_sched_group_barrier(shared_write, 1, 0);
        __builtin_amdgcn_sched_group_barrier(global_memory, 1, 0);
        if constexpr (PRODUCTS > 0)
            __builtin_amdgcn_sched_group_barrier(matrix, PRODUCTS, 0);
    }
#endif
}

// Unlike __syncthreads, it leaves global loads in flight.
GFXTUNE_INLINE void barrier() {
    asm volatile("s_waitcnt lgkmcnt(0)\n\ts_barrier" ::: "memory");
}

template <int PRIORITY> GFXTUNE_INLINE void set_priority() {
    __builtin_amdgcn_s_setprio(PRIORITY);
}

} // namespace isa

#endif
