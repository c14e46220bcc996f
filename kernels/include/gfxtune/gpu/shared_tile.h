// A tile of one factor in shared memory.
#ifndef GFXTUNE_SHARED_TILE_H
#define GFXTUNE_SHARED_TILE_H

#include <gfxtune/gpu/pack.h>
#include <gfxtune/kernel.h>

#ifndef GFXTUNE_ALIGNED_SHARED
#define GFXTUNE_ALIGNED_SHARED(name, bytes)                                                        \
    extern __shared__ __attribute__((aligned(bytes))) char name[]
#endif
#define GFXTUNE_DYNAMIC_SHARED(name) GFXTUNE_ALIGNED_SHARED(name, 128)

namespace gfxtune {

// Its lines run the way they do in global memory, so that filling it is a plain copy. The 16-byte
// chunks of a line are permuted (swizzled), so that lanes which read together use different
// banks. Without SWIZZLED, a chunk of padding after each line spreads them instead, for more memory
// and fewer registers.
template <int ROWS, int DEPTH, bool K_MAJOR, bool SWIZZLED = true> struct SharedTile {
    static constexpr int rows = ROWS, depth = DEPTH;
    static constexpr bool k_major = K_MAJOR, turned = false;
#ifdef __CUDA_ARCH__
    static constexpr bool swizzled = SWIZZLED, padded = !SWIZZLED;
#else // lanes read neighbouring rows, so a line of rows needs neither
    static constexpr bool swizzled = K_MAJOR && SWIZZLED, padded = K_MAJOR && !SWIZZLED;
#endif
    static constexpr int lines = K_MAJOR ? ROWS : DEPTH, line_length = K_MAJOR ? DEPTH : ROWS;
    static constexpr unsigned line_bytes = line_length * sizeof(gfxtune_in) + (padded ? 16 : 0);
    static constexpr int bytes = lines * line_bytes;

#ifdef __gfx950__
    static constexpr int swizzle_period = 16; // in lines

    // There are 64 banks, and one read serves rows 0-3 and 12-15 with one chunk, and rows 4-11
    // with the next.
    static GFXTUNE_INLINE unsigned swizzle(unsigned line) {
        constexpr unsigned quarters = 0 | 2 << 2 | 3 << 4 | 1 << 6;
        if constexpr (!swizzled || line_bytes < 64)
            return 0;
        return line_bytes == 64 ? quarters >> line / 4 % 4 * 2 & 3
                                : line / (line_bytes == 128 ? 2 : 1) % (line_bytes == 128 ? 8 : 16);
    }
#else
    static constexpr int swizzle_period = 8;

    static GFXTUNE_INLINE unsigned swizzle(unsigned line) {
        constexpr unsigned chunks = line_bytes < 128 ? line_bytes / 16 : 8;
        return !swizzled ? 0 : line / (8 / chunks) % chunks;
    }
#endif

    static GFXTUNE_INLINE unsigned line_offset(unsigned line, unsigned position) {
        unsigned shuffle = swizzle(line);
        return line * line_bytes + (position * (unsigned)sizeof(gfxtune_in) ^ shuffle * 16);
    }

    // Of element (first_row + row, first_k + k), where first_row is a multiple of the swizzle's
    // period. Given apart, they fold into the instruction's constant offset.
    static GFXTUNE_INLINE unsigned offset(unsigned first_row, unsigned first_k, unsigned row,
                                          unsigned k) {
        return K_MAJOR
                   ? first_row * line_bytes + line_offset(row, first_k + k)
                   : first_k / 8 * 8 * line_bytes + line_offset(first_k % 8 + k, first_row + row);
    }
};

} // namespace gfxtune

#endif
