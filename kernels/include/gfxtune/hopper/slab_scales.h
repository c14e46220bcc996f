// How a warp gets the wideners of its 16 rows from a slot's tables of scales and zero points. Each
// table has BLOCKS lines of ROWS. A lane's rows are at `place` in a line, and `apart` further on.
//
//   load(tables, place, apart): at the start of a slot
//   widener(block)
//   fits: false if weights must still be multiplied by `scales(block)`
#ifndef GFXTUNE_HOPPER_SLAB_SCALES_H
#define GFXTUNE_HOPPER_SLAB_SCALES_H

#include <gfxtune/gpu/lanes.h>
#include <gfxtune/hopper/widener.h>

namespace gfxtune {

// Four lanes have the same rows. They fold a block each, and pass the results round.
template <int BLOCKS, int ROWS> struct FoldedScales {
    typedef FoldingWidener Widener;
    static constexpr int sharers = BLOCKS < 4 ? 1 : 4, turns = BLOCKS / sharers;

    uint32_t own_scales[turns], own_factors[turns];
    bool fits;

    GFXTUNE_INLINE void load(const char *tables, unsigned place, int apart) {
        const WeightScale *line =
            (const WeightScale *)tables + (threadIdx.x % sharers * ROWS + place);
        uint32_t overflows = 0;
        GFXTUNE_UNROLL
        for (int turn = 0; turn < turns; turn++, line += sharers * ROWS) {
            own_scales[turn] = scale_pair(line[0], line[apart]);
            own_factors[turn] = Widener::fold(own_scales[turn]);
            overflows |= Widener::overflows(own_factors[turn]);
        }
        fits = Widener::always_fits || !ptx::in_any_lane(overflows != 0);
        GFXTUNE_UNROLL
        for (int turn = 0; turn < turns; turn++)
            own_factors[turn] = fits ? own_factors[turn] : Widener::unit;
    }

    static GFXTUNE_INLINE uint32_t shared(const uint32_t (&own)[turns], int block) {
        return sharers == 1 ? own[block]
                            : from_lane(own[block / sharers],
                                        threadIdx.x % 32 / sharers * sharers + block % sharers);
    }

    GFXTUNE_INLINE Widener widener(int block) const {
        return Widener(shared(own_factors, block));
    }
    GFXTUNE_INLINE uint32_t scales(int block) const {
        return shared(own_scales, block);
    }
};

template <int ROWS, int ZEROS_AT> struct OffsetScales {
    typedef OffsetWidener Widener;
    static constexpr bool fits = true;

    const WeightScale *of_row[2];
    const int8_t *zeros_of_row[2];

    GFXTUNE_INLINE void load(const char *tables, unsigned place, int apart) {
        GFXTUNE_UNROLL
        for (int row = 0; row < 2; row++) {
            of_row[row] = (const WeightScale *)tables + place + row * apart;
            zeros_of_row[row] = (const int8_t *)tables + ZEROS_AT + place + row * apart;
        }
    }

    GFXTUNE_INLINE Widener widener(int block) const {
        int zeros[2] = {};
        GFXTUNE_UNROLL
        for (int row = 0; GFXTUNE_ZERO_POINTS && row < 2; row++)
            zeros[row] = zeros_of_row[row][block * ROWS];
        return Widener(scales(block), zeros);
    }
    GFXTUNE_INLINE uint32_t scales(int block) const {
        return scale_pair(of_row[0][block * ROWS], of_row[1][block * ROWS]);
    }
};

} // namespace gfxtune

#endif
