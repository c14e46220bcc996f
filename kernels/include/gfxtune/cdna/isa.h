// CDNA's loads straight to shared memory (LDS), and the waits that go with them.
#include <gfxtune/gpu/amd_isa.h>

// The simulator defines this guard to put its own in place of what follows.
#ifndef GFXTUNE_CDNA_ISA_H
#define GFXTUNE_CDNA_ISA_H

namespace isa {

__device__ void load_lds(Buffer, __attribute__((address_space(3))) void *to, int bytes, int offset,
                         int scalar_offset, int constant_offset,
                         int flags) __asm("llvm.amdgcn.raw.buffer.load.lds");

// The wave's lanes fill shared memory from `to` on, in their order.
template <int BYTES> GFXTUNE_INLINE void load_to_shared(char *to, Buffer from, unsigned offset) {
    load_lds(from, (__attribute__((address_space(3))) void *)to, BYTES, (int)offset, 0, 0, 0);
}

// Waits for all of the wave's loads but the PENDING newest. The counter has six bits.
template <int PENDING = 0> GFXTUNE_INLINE void await_loads_to_shared() {
    asm volatile("s_waitcnt vmcnt(%0)" ::"n"(PENDING < 63 ? PENDING : 63) : "memory");
}

// Without `restrict`, the compiler drains every direct load before it reads shared memory.
template <class T> GFXTUNE_INLINE T read_shared(const T *__restrict__ from) {
    return *from;
}

// Has a value computed here. The compiler would put it off until its use, and hold its inputs.
template <class T> GFXTUNE_INLINE void compute_now(T &value) {
    asm volatile("" : "+v"(value));
}

template <int PRIORITY> GFXTUNE_INLINE void set_priority() {
    __builtin_amdgcn_s_setprio(PRIORITY);
}

} // namespace isa

#endif
