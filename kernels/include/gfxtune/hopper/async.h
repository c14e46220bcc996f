// Hopper's mbarriers, clusters and TMA, its copy engine. Shared memory goes by address.
#include <gfxtune/gpu/ptx.h>
#include <gfxtune/hopper/descriptors.h>

// The simulator defines this guard to put its own in place of what follows.
#ifndef GFXTUNE_HOPPER_ASYNC_H
#define GFXTUNE_HOPPER_ASYNC_H

namespace ptx {

GFXTUNE_INLINE void init_barrier(uint32_t barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals));
}

GFXTUNE_INLINE void publish_barriers() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

GFXTUNE_INLINE void arrive_expecting(uint32_t barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

// The same place in the shared memory of another workgroup of the cluster.
GFXTUNE_INLINE uint32_t in_peer(uint32_t address, unsigned rank) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

GFXTUNE_INLINE void arrive(uint32_t barrier) {
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// Arrives once this thread's earlier copy_async calls have landed.
GFXTUNE_INLINE void arrive_after_copies(uint32_t barrier) {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

// After some seconds it traps, so that a mistake cannot hang the device.
GFXTUNE_INLINE void await(uint32_t barrier, unsigned parity) {
    asm volatile("{ .reg .pred done; .reg .b64 start, now;\n"
                 "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "@done bra END;\n"
                 "mov.u64 start, %%clock64;\n"
                 "AGAIN: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "@done bra END;\n"
                 "mov.u64 now, %%clock64; sub.u64 now, now, start;\n"
                 "setp.lt.u64 done, now, 0x200000000;\n"
                 "@done bra AGAIN;\n"
                 "trap;\n"
                 "END: }" ::"r"(barrier),
                 "r"(parity)
                 : "memory");
}

// Whoever awaits this flag in global memory then sees all that this thread has stored or seen.
GFXTUNE_INLINE void raise_flag(uint64_t *flag, uint64_t value) {
    asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(flag), "l"(value) : "memory");
}

// For a whole warp, whose lanes may each await another flag. It traps as `await` does.
GFXTUNE_INLINE void await_flag(const uint64_t *flag, uint64_t value) {
    asm volatile("{ .reg .pred done; .reg .b64 start, now;\n"
                 "mov.u64 start, %%clock64;\n"
                 "AGAIN: ld.acquire.gpu.global.u64 now, [%0];\n"
                 "setp.eq.u64 done, now, %1;\n"
                 "vote.sync.all.pred done, done, 0xffffffff;\n"
                 "@done bra.uni END;\n"
                 "mov.u64 now, %%clock64; sub.u64 now, now, start;\n"
                 "setp.lt.u64 done, now, 0x200000000;\n"
                 "@done bra.uni AGAIN;\n"
                 "trap;\n"
                 "END: }" ::"l"(flag),
                 "l"(value)
                 : "memory");
}

GFXTUNE_INLINE bool elect_one_lane() {
    unsigned elected;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                 : "=r"(elected));
    return elected;
}

GFXTUNE_INLINE void sync_cluster() {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// The same without ordering memory, which would wait for every store to reach L2.
GFXTUNE_INLINE void meet_cluster() {
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

GFXTUNE_INLINE void sync_threads(int threads) {
    asm volatile("bar.sync 1, %0;" ::"r"(threads) : "memory");
}

// The four warps of a warp group.
GFXTUNE_INLINE void sync_group(unsigned group) {
    asm volatile("bar.sync %0, 128;" ::"r"(2 + group) : "memory");
}

GFXTUNE_INLINE void load_from_peer(void *to, uint32_t address) {
    uint32_t *words = (uint32_t *)to;
    asm volatile("ld.shared::cluster.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(address)
                 : "memory");
}

GFXTUNE_INLINE void prefetch_map(const TensorMap &map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map));
}

GFXTUNE_INLINE void prefetch_line(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// Sixteen bytes that should not push the rest out of the caches.
GFXTUNE_INLINE void load_once(uint32_t (&to)[4], const void *from) {
    asm volatile("ld.global.cs.L2::128B.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "l"(from));
}

#define GFXTUNE_LOAD_BOX(modifiers, operands)                                                      \
    asm volatile(                                                                                  \
        "{ .reg .b64 streaming; createpolicy.fractional.L2::evict_first.b64 streaming, 1.0;\n"     \
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" modifiers    \
        " [%0], [%1, {%2, %3, %4}], [%5]" operands "; }" ::"r"(to),                                \
        "l"(&map), "r"(at.along), "r"(at.line), "r"(at.batch), "r"(barrier), "h"(ranks)            \
        : "memory")

// With MULTICAST, the box and its bytes arrive in each workgroup whose bit is set in `ranks`.
// What is read only once should not push the rest out of L2. All else must go with no policy: even
// evict_normal halves the speed at which many workgroups can read the same lines.
template <bool MULTICAST>
GFXTUNE_INLINE void load_box(uint32_t to, const TensorMap &map, Corner at, uint32_t barrier,
                             uint16_t ranks, bool read_once) {
    if (MULTICAST && read_once)
        GFXTUNE_LOAD_BOX(".multicast::cluster.L2::cache_hint", ", %6, streaming");
    else if (MULTICAST)
        GFXTUNE_LOAD_BOX(".multicast::cluster", ", %6");
    else if (read_once)
        GFXTUNE_LOAD_BOX(".L2::cache_hint", ", streaming");
    else
        GFXTUNE_LOAD_BOX("", "");
}

#define GFXTUNE_PREFETCH_BOX(modifiers, operands)                                                  \
    asm volatile(                                                                                  \
        "{ .reg .b64 streaming; createpolicy.fractional.L2::evict_first.b64 streaming, 1.0;\n"     \
        "cp.async.bulk.prefetch.tensor.3d.L2.global" modifiers " [%0, {%1, %2, %3}]" operands      \
        "; }" ::"l"(&map),                                                                         \
        "r"(at.along), "r"(at.line), "r"(at.batch))

GFXTUNE_INLINE void prefetch_box(const TensorMap &map, Corner at, bool read_once) {
    if (read_once)
        GFXTUNE_PREFETCH_BOX(".L2::cache_hint", ", streaming");
    else
        GFXTUNE_PREFETCH_BOX("", "");
}

#define GFXTUNE_LOAD_WINDOWS(rank, corner, offsets, modifier, operand)                             \
    asm volatile("cp.async.bulk.tensor." rank                                                      \
                 ".shared::cluster.global.im2col.mbarrier::complete_tx::bytes" modifier            \
                 " [%0], [%1, {%2, " corner ", %6}], [%7], {" offsets "}" operand ";" ::"r"(to),   \
                 "l"(&map), "r"(tap.channel), "r"(tap.pixel[AXES - 1]), "r"(tap.pixel[AXES - 2]),  \
                 "r"(tap.pixel[0]), "r"(tap.image), "r"(barrier),                                  \
                 "h"((uint16_t)tap.offset[AXES - 1]), "h"((uint16_t)tap.offset[AXES - 2]),         \
                 "h"((uint16_t)tap.offset[0]), "h"(ranks)                                          \
                 : "memory")

// That tap of this window and of those that follow, a line each.
template <bool MULTICAST = false, int AXES>
GFXTUNE_INLINE void load_windows(uint32_t to, const TensorMap &map, Tap<AXES> tap, uint32_t barrier,
                                 uint16_t ranks = 0) {
    if constexpr (AXES == 3 && MULTICAST)
        GFXTUNE_LOAD_WINDOWS("5d", "%3, %4, %5", "%8, %9, %10", ".multicast::cluster", ", %11");
    else if constexpr (AXES == 3)
        GFXTUNE_LOAD_WINDOWS("5d", "%3, %4, %5", "%8, %9, %10", "", "");
    else if constexpr (MULTICAST)
        GFXTUNE_LOAD_WINDOWS("4d", "%3, %4", "%8, %9", ".multicast::cluster", ", %11");
    else
        GFXTUNE_LOAD_WINDOWS("4d", "%3, %4", "%8, %9", "", "");
}

// Orders ordinary accesses to shared memory before those of the copy engine and of wgmma.
GFXTUNE_INLINE void publish_to_copy_engine() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

#define GFXTUNE_STORE_MATRICES(modifier)                                                           \
    asm volatile("stmatrix.sync.aligned.m8n8.x4" modifier                                          \
                 ".shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(row)),                 \
                 "r"(from[0]), "r"(from[1]), "r"(from[2]), "r"(from[3])                            \
                 : "memory")

// The reverse of load_matrices.
template <bool TRANSPOSE = false>
GFXTUNE_INLINE void store_matrices(void *row, const uint32_t (&from)[4]) {
    if constexpr (TRANSPOSE)
        GFXTUNE_STORE_MATRICES(".trans");
    else
        GFXTUNE_STORE_MATRICES("");
}

// Keeps the compiler from starting early on what depends on the value.
GFXTUNE_INLINE unsigned not_before_now(unsigned value) {
    asm volatile("" : "+r"(value));
    return value;
}

template <class T> GFXTUNE_INLINE T *not_before_now(T *pointer) {
    asm volatile("" : "+l"(pointer));
    return pointer;
}

GFXTUNE_INLINE void store_box(const TensorMap &map, Corner at, uint32_t from) {
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];\n"
                 "cp.async.bulk.commit_group;" ::"l"(&map),
                 "r"(at.along), "r"(at.line), "r"(at.batch), "r"(from)
                 : "memory");
}

// Afterwards all but this thread's PENDING newest stores have left shared memory.
template <int PENDING> GFXTUNE_INLINE void await_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}

template <int COUNT> GFXTUNE_INLINE void raise_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}

template <int COUNT> GFXTUNE_INLINE void lower_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}

} // namespace ptx

#endif
