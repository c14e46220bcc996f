// How tensors and tiles are described to TMA and to wgmma.
#ifndef GFXTUNE_HOPPER_DESCRIPTORS_H
#define GFXTUNE_HOPPER_DESCRIPTORS_H

#include <gfxtune/target.h>

namespace ptx {

struct alignas(64) TensorMap {
    uint64_t opaque[16];
};

// Fastest axis first.
struct Corner {
    int along, line, batch;
};

// A tap of the window that starts at a pixel, which may lie in the padding. There are two axes or
// three, and the slowest comes first.
template <int AXES> struct Tap {
    int channel, image, pixel[AXES], offset[AXES];
};

// Describes lines of 128 swizzled bytes. Where they run across k, `atom_bytes` leads to the
// next 64.
GFXTUNE_INLINE uint64_t describe_factor(uint32_t address, uint32_t atom_bytes) {
    constexpr uint64_t swizzle_128 = 1ULL << 62, eight_lines = (8 * 128ULL / 16) << 32;
    return swizzle_128 | eight_lines | (atom_bytes / 16 << 16 | (address & 0x3ffff) / 16);
}

// In units of 16 bytes. The address never carries into the high word.
GFXTUNE_INLINE uint64_t moved_on(uint64_t description, uint32_t distance) {
    return (description & ~0xffffffffULL) | ((uint32_t)description + distance);
}

} // namespace ptx

#endif
