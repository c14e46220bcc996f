// wgmma, a warp group's matrix instruction: 64 x N sums gain the product over 32 bytes of k. It
// runs in the background, between begin_products and await_products. N is any multiple of 8 up to
// 256, and is told by the length of `sums`. Without `keeps`, the product replaces the sums.
//
//   multiply<DTYPE, LEFT_K_MAJOR, RIGHT_K_MAJOR>(sums, left, right, keeps)
//       Both factors are in shared memory. Only those of 16 bits may be other than k-major.
//   multiply_registers<DTYPE>(sums, left, right, keeps)
//       The left factor is four registers, laid out as for mma.sync, and the right one is k-major.
#include <gfxtune/kernel.h>

// The simulator defines this guard to put its own in place of what follows.
#ifndef GFXTUNE_HOPPER_WGMMA_H
#define GFXTUNE_HOPPER_WGMMA_H

// An asm statement has to spell out every register. These apply F to each but the first.
#define GFXTUNE_SUMS_8(F) F(1) F(2) F(3)
#define GFXTUNE_SUMS_16(F) GFXTUNE_SUMS_8(F) F(4) F(5) F(6) F(7)
#define GFXTUNE_SUMS_24(F) GFXTUNE_SUMS_16(F) F(8) F(9) F(10) F(11)
#define GFXTUNE_SUMS_32(F) GFXTUNE_SUMS_24(F) F(12) F(13) F(14) F(15)
#define GFXTUNE_SUMS_40(F) GFXTUNE_SUMS_32(F) F(16) F(17) F(18) F(19)
#define GFXTUNE_SUMS_48(F) GFXTUNE_SUMS_40(F) F(20) F(21) F(22) F(23)
#define GFXTUNE_SUMS_56(F) GFXTUNE_SUMS_48(F) F(24) F(25) F(26) F(27)
#define GFXTUNE_SUMS_64(F) GFXTUNE_SUMS_56(F) F(28) F(29) F(30) F(31)
#define GFXTUNE_SUMS_72(F) GFXTUNE_SUMS_64(F) F(32) F(33) F(34) F(35)
#define GFXTUNE_SUMS_80(F) GFXTUNE_SUMS_72(F) F(36) F(37) F(38) F(39)
#define GFXTUNE_SUMS_88(F) GFXTUNE_SUMS_80(F) F(40) F(41) F(42) F(43)
#define GFXTUNE_SUMS_96(F) GFXTUNE_SUMS_88(F) F(44) F(45) F(46) F(47)
#define GFXTUNE_SUMS_104(F) GFXTUNE_SUMS_96(F) F(48) F(49) F(50) F(51)
#define GFXTUNE_SUMS_112(F) GFXTUNE_SUMS_104(F) F(52) F(53) F(54) F(55)
#define GFXTUNE_SUMS_120(F) GFXTUNE_SUMS_112(F) F(56) F(57) F(58) F(59)
#define GFXTUNE_SUMS_128(F) GFXTUNE_SUMS_120(F) F(60) F(61) F(62) F(63)
#define GFXTUNE_SUMS_136(F) GFXTUNE_SUMS_128(F) F(64) F(65) F(66) F(67)
#define GFXTUNE_SUMS_144(F) GFXTUNE_SUMS_136(F) F(68) F(69) F(70) F(71)
#define GFXTUNE_SUMS_152(F) GFXTUNE_SUMS_144(F) F(72) F(73) F(74) F(75)
#define GFXTUNE_SUMS_160(F) GFXTUNE_SUMS_152(F) F(76) F(77) F(78) F(79)
#define GFXTUNE_SUMS_168(F) GFXTUNE_SUMS_160(F) F(80) F(81) F(82) F(83)
#define GFXTUNE_SUMS_176(F) GFXTUNE_SUMS_168(F) F(84) F(85) F(86) F(87)
#define GFXTUNE_SUMS_184(F) GFXTUNE_SUMS_176(F) F(88) F(89) F(90) F(91)
#define GFXTUNE_SUMS_192(F) GFXTUNE_SUMS_184(F) F(92) F(93) F(94) F(95)
#define GFXTUNE_SUMS_200(F) GFXTUNE_SUMS_192(F) F(96) F(97) F(98) F(99)
#define GFXTUNE_SUMS_208(F) GFXTUNE_SUMS_200(F) F(100) F(101) F(102) F(103)
#define GFXTUNE_SUMS_216(F) GFXTUNE_SUMS_208(F) F(104) F(105) F(106) F(107)
#define GFXTUNE_SUMS_224(F) GFXTUNE_SUMS_216(F) F(108) F(109) F(110) F(111)
#define GFXTUNE_SUMS_232(F) GFXTUNE_SUMS_224(F) F(112) F(113) F(114) F(115)
#define GFXTUNE_SUMS_240(F) GFXTUNE_SUMS_232(F) F(116) F(117) F(118) F(119)
#define GFXTUNE_SUMS_248(F) GFXTUNE_SUMS_240(F) F(120) F(121) F(122) F(123)
#define GFXTUNE_SUMS_256(F) GFXTUNE_SUMS_248(F) F(124) F(125) F(126) F(127)

// GFXTUNE_SIGNS and GFXTUNE_TURNS are operands that only some types take.
#if GFXTUNE_DTYPE == GFXTUNE_I8
#define GFXTUNE_SUM "+r"
#define GFXTUNE_SIGNS ""
#else
#define GFXTUNE_SUM "+f"
#define GFXTUNE_SIGNS ", 1, 1"
#endif

#if GFXTUNE_DTYPE == GFXTUNE_F16
#define GFXTUNE_WGMMA_TYPES "k16.f32.f16.f16"
#define GFXTUNE_TURNS(operands) operands
#elif GFXTUNE_DTYPE == GFXTUNE_BF16
#define GFXTUNE_WGMMA_TYPES "k16.f32.bf16.bf16"
#define GFXTUNE_TURNS(operands) operands
#elif GFXTUNE_DTYPE == GFXTUNE_F8
#define GFXTUNE_WGMMA_TYPES "k32.f32.e4m3.e4m3"
#define GFXTUNE_TURNS(operands)
#else
#define GFXTUNE_WGMMA_TYPES "k32.s32.s8.s8"
#define GFXTUNE_TURNS(operands)
#endif

#define GFXTUNE_SUM_NAME(i) ", %" #i
#define GFXTUNE_SUM_OPERAND(i) , GFXTUNE_SUM(sums[i])
#define GFXTUNE_WGMMA(n, keeps, factors, turns, ...)                                               \
    asm volatile(                                                                                  \
        "{ .reg .pred p; setp.ne.b32 p, %" #keeps ", 0;\n"                                         \
        "wgmma.mma_async.sync.aligned.m64n" #n GFXTUNE_WGMMA_TYPES                                 \
        " {%0" GFXTUNE_SUMS_##n(GFXTUNE_SUM_NAME) "}, " factors                                    \
                                                  ", p" GFXTUNE_SIGNS GFXTUNE_TURNS(turns) "; }"   \
        : GFXTUNE_SUM(sums[0]) GFXTUNE_SUMS_##n(GFXTUNE_SUM_OPERAND)                               \
        : __VA_ARGS__)

// `a` to `f` are the numbers of the operands that follow the sums.
#define GFXTUNE_DEFINE_WGMMA(n, a, b, c, d, e, f)                                                  \
    template <int DTYPE, bool LEFT_K_MAJOR, bool RIGHT_K_MAJOR>                                    \
    GFXTUNE_INLINE void multiply(gfxtune_sum(&sums)[n / 2], uint64_t left, uint64_t right,         \
                                 int keeps) {                                                      \
        GFXTUNE_WGMMA(n, a, "%" #b ", %" #c, ", %" #d ", %" #e, "r"(keeps), "l"(left), "l"(right), \
                      "n"(1 - LEFT_K_MAJOR), "n"(1 - RIGHT_K_MAJOR));                              \
    }                                                                                              \
    template <int DTYPE>                                                                           \
    GFXTUNE_INLINE void multiply_registers(gfxtune_sum(&sums)[n / 2], const uint32_t (&left)[4],   \
                                           uint64_t right, int keeps) {                            \
        GFXTUNE_WGMMA(n, a, "{%" #b ", %" #c ", %" #d ", %" #e "}, %" #f, ", 0", "r"(keeps),       \
                      "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "l"(right));         \
    }

namespace ptx {

GFXTUNE_DEFINE_WGMMA(8, 4, 5, 6, 7, 8, 9)
GFXTUNE_DEFINE_WGMMA(16, 8, 9, 10, 11, 12, 13)
GFXTUNE_DEFINE_WGMMA(24, 12, 13, 14, 15, 16, 17)
GFXTUNE_DEFINE_WGMMA(32, 16, 17, 18, 19, 20, 21)
GFXTUNE_DEFINE_WGMMA(40, 20, 21, 22, 23, 24, 25)
GFXTUNE_DEFINE_WGMMA(48, 24, 25, 26, 27, 28, 29)
GFXTUNE_DEFINE_WGMMA(56, 28, 29, 30, 31, 32, 33)
GFXTUNE_DEFINE_WGMMA(64, 32, 33, 34, 35, 36, 37)
GFXTUNE_DEFINE_WGMMA(72, 36, 37, 38, 39, 40, 41)
GFXTUNE_DEFINE_WGMMA(80, 40, 41, 42, 43, 44, 45)
GFXTUNE_DEFINE_WGMMA(88, 44, 45, 46, 47, 48, 49)
GFXTUNE_DEFINE_WGMMA(96, 48, 49, 50, 51, 52, 53)
GFXTUNE_DEFINE_WGMMA(104, 52, 53, 54, 55, 56, 57)
GFXTUNE_DEFINE_WGMMA(112, 56, 57, 58, 59, 60, 61)
GFXTUNE_DEFINE_WGMMA(120, 60, 61, 62, 63, 64, 65)
GFXTUNE_DEFINE_WGMMA(128, 64, 65, 66, 67, 68, 69)
GFXTUNE_DEFINE_WGMMA(136, 68, 69, 70, 71, 72, 73)
GFXTUNE_DEFINE_WGMMA(144, 72, 73, 74, 75, 76, 77)
GFXTUNE_DEFINE_WGMMA(152, 76, 77, 78, 79, 80, 81)
GFXTUNE_DEFINE_WGMMA(160, 80, 81, 82, 83, 84, 85)
GFXTUNE_DEFINE_WGMMA(168, 84, 85, 86, 87, 88, 89)
GFXTUNE_DEFINE_WGMMA(176, 88, 89, 90, 91, 92, 93)
GFXTUNE_DEFINE_WGMMA(184, 92, 93, 94, 95, 96, 97)
GFXTUNE_DEFINE_WGMMA(192, 96, 97, 98, 99, 100, 101)
GFXTUNE_DEFINE_WGMMA(200, 100, 101, 102, 103, 104, 105)
GFXTUNE_DEFINE_WGMMA(208, 104, 105, 106, 107, 108, 109)
GFXTUNE_DEFINE_WGMMA(216, 108, 109, 110, 111, 112, 113)
GFXTUNE_DEFINE_WGMMA(224, 112, 113, 114, 115, 116, 117)
GFXTUNE_DEFINE_WGMMA(232, 116, 117, 118, 119, 120, 121)
GFXTUNE_DEFINE_WGMMA(240, 120, 121, 122, 123, 124, 125)
GFXTUNE_DEFINE_WGMMA(248, 124, 125, 126, 127, 128, 129)
GFXTUNE_DEFINE_WGMMA(256, 128, 129, 130, 131, 132, 133)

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
template <int COUNT> GFXTUNE_INLINE void settle(gfxtune_sum (&sums)[COUNT]) {
    GFXTUNE_UNROLL
    for (int i = 0; i < COUNT; i++)
        asm volatile("" : GFXTUNE_SUM(sums[i])::"memory");
}

} // namespace ptx

#endif
