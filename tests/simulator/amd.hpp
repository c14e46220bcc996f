// AMD's 16x16 matrix instructions. The lane layouts are those that AMD's matrix instruction
// calculator gives; for gfx950, which it lacks, they extend gfx942's.
#include "elements.hpp"

namespace simulator {

// A lane's group is its number over 16. It holds element `e` of row (or column) lane % 16.
struct Mfma {
    static int k(int group, int e, int per_lane) {
        return per_lane * group + e;
    }
    static int row(int group, int e) {
        return 4 * group + e;
    }
};

struct MfmaF64 : Mfma {
    static int row(int group, int e) {
        return 4 * e + group;
    }
};

struct Wmma12 {
    static int k(int group, int e, int) {
        return 8 * (e / 4) + 4 * group + e % 4;
    }
    static int row(int group, int e) {
        return 8 * group + e;
    }
};

struct Wmma12Bytes : Wmma12 {
    static int k(int group, int e, int) {
        return 8 * group + e;
    }
};

struct Wmma11 {
    static int k(int, int e, int) {
        return e;
    }
    static int row(int group, int e) {
        return 2 * e + group;
    }
};

template <class Layout, class Element, int K, class Operand, class Sums>
static Sums multiply(Operand a, Operand b, Sums sums) {
    constexpr int per_lane = sizeof(Operand) / Element::bytes, groups = wave_size / 16;
    constexpr bool repeated = per_lane == K;
    static_assert(repeated || per_lane * groups == K, "the operands have the wrong size");
    struct Pair {
        Operand a, b;
    };
    Gathered<Pair> lanes({a, b});
    require(!repeated || !std::memcmp(&lanes.of[lane()], &lanes.of[lane() % 16], sizeof(Pair)),
            "the halves of a wave hold different operands");
    for (unsigned i = 0; i < 256 / wave_size; i++) {
        double left[K], right[K], sum = sums[i];
        for (int group = 0; group < groups; group++) {
            for (int e = 0; e < per_lane; e++) {
                int k = Layout::k(group, e, per_lane);
                left[k] = Element::at(&lanes.of[group * 16 + Layout::row(lane() / 16, i)].a, e);
                right[k] = Element::at(&lanes.of[group * 16 + lane() % 16].b, e);
            }
        }
        for (int k = 0; k < K; k++)
            sum += left[k] * right[k];
        sums[i] = sum;
    }
    return sums;
}

} // namespace simulator

#define INSTRUCTION(name, layout, element, depth)                                                  \
    template <class Operand, class Sums, class... Modifiers>                                       \
    static Sums __builtin_amdgcn_##name(Operand a, Operand b, Sums c, Modifiers...) {              \
        return simulator::multiply<simulator::layout, simulator::element, depth>(a, b, c);         \
    }

#define SIGNED_INSTRUCTION(name, layout)                                                           \
    template <class Operand, class Sums>                                                           \
    static Sums __builtin_amdgcn_##name(bool a_signed, Operand a, bool b_signed, Operand b,        \
                                        Sums c, bool clamp) {                                      \
        simulator::require(a_signed && b_signed && !clamp,                                         \
                           "only signed, wrapping WMMA is modelled");                              \
        return simulator::multiply<simulator::layout, simulator::I8, 16>(a, b, c);                 \
    }

SIGNED_INSTRUCTION(wmma_i32_16x16x16_iu8_w32, Wmma11)
SIGNED_INSTRUCTION(wmma_i32_16x16x16_iu8_w32_gfx12, Wmma12Bytes)
INSTRUCTION(wmma_f32_16x16x16_fp8_fp8_w32_gfx12, Wmma12Bytes, F8, 16)
INSTRUCTION(mfma_f64_16x16x4f64, MfmaF64, F64, 4)
INSTRUCTION(mfma_f32_16x16x4f32, Mfma, F32, 4)
INSTRUCTION(mfma_i32_16x16x16i8, Mfma, I8, 16)
INSTRUCTION(mfma_i32_16x16x32_i8, Mfma, I8, 32)
INSTRUCTION(mfma_i32_16x16x64_i8, Mfma, I8, 64)
INSTRUCTION(mfma_f32_16x16x32_fp8_fp8, Mfma, F8, 32)
INSTRUCTION(mfma_f32_16x16x16f16, Mfma, F16, 16)
INSTRUCTION(mfma_f32_16x16x32_f16, Mfma, F16, 32)
INSTRUCTION(mfma_f32_16x16x8bf16, Mfma, Bf16, 8)
INSTRUCTION(mfma_f32_16x16x16bf16_1k, Mfma, Bf16, 16)
INSTRUCTION(mfma_f32_16x16x32_bf16, Mfma, Bf16, 32)
INSTRUCTION(wmma_f32_16x16x16_f16_w32, Wmma11, F16, 16)
INSTRUCTION(wmma_f32_16x16x16_bf16_w32, Wmma11, Bf16, 16)
INSTRUCTION(wmma_f32_16x16x16_f16_w32_gfx12, Wmma12, F16, 16)
INSTRUCTION(wmma_f32_16x16x16_bf16_w32_gfx12, Wmma12, Bf16, 16)
