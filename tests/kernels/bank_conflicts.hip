// Runs on the host. For each length of a line and side of MFMA, it prints the most lanes that ask
// one bank of shared memory for different words while a wave reads its operands.
#define __AMDGCN__
#define __HIPCC_RTC__
#define __device__
#define __forceinline__ inline
#define GFXTUNE_OP_GEMM 1
#define GFXTUNE_DTYPE GFXTUNE_I8
#define GFXTUNE_OUT GFXTUNE_I32

extern "C" int printf(const char *, ...);

#include <gfxtune/gpu/shared_tile.h>

// The quads of lanes that one cycle of ds_read_b128 serves, and likewise from lane 32 on.
#ifdef __gfx950__
constexpr int banks = 64, groups[][4] = {{0, 3, 5, 6}, {1, 2, 4, 7}};
#else
constexpr int banks = 32, groups[][2] = {{0, 5}, {1, 4}, {2, 7}, {3, 6}};
#endif

template <int LINE_BYTES> static void print_conflicts(int side) {
    typedef gfxtune::SharedTile<64, LINE_BYTES, true> Tile;
    int worst = 0;
    for (int first_k = 0; first_k < LINE_BYTES; first_k += 64 / side * 16) {
        for (int half = 0; half < 64; half += 32) {
            for (const auto &group : groups) {
                int askers[banks / 4] = {};
                for (int quad : group) {
                    for (int lane = half + 4 * quad; lane < half + 4 * quad + 4; lane++) {
                        unsigned byte = Tile::line_offset(lane % side, first_k + lane / side * 16);
                        worst = (int)gfxtune_max(worst, ++askers[byte / 16 % (banks / 4)]);
                    }
                }
            }
        }
    }
    printf("lines of %d bytes, MFMA %d: %d\n", LINE_BYTES, side, worst);
}

int main() {
    for (int side = 16; side <= 32; side *= 2) {
        print_conflicts<64>(side);
        print_conflicts<128>(side);
        print_conflicts<256>(side);
        print_conflicts<512>(side);
    }
}
