// Takes the place of <gfxtune/gpu/ptx.h>.
#define GFXTUNE_PTX_H

#include "hopper.hpp"
#include "language.hpp"

#include <gfxtune/words.h>

static unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned long long both = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (unsigned)(both >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

static int __shfl_sync(unsigned, int value, int lane) {
    return simulate_shuffle(value, lane);
}

// Fibers take turns only at barriers.
static void atomicAdd(unsigned long long *total, unsigned long long value) {
    *total += value;
}

static void atomicMax(unsigned long long *largest, unsigned long long value) {
    *largest = value > *largest ? value : *largest;
}

static double sqrt(double x) {
    return __builtin_sqrt(x);
}

namespace ptx {

static float f16_to_float(unsigned short bits) {
    return (float)__builtin_bit_cast(_Float16, bits);
}

static unsigned short f16_from_float(float value) {
    return __builtin_bit_cast(unsigned short, (_Float16)value);
}

static unsigned short bf16_from_float(float value) {
    return simulate_bf16_from_float(value);
}

static float exp2(float x) {
    return __builtin_exp2f(x);
}

static float reciprocal(float x) {
    return __builtin_nextafterf(1 / x, 0); // as far off as the instruction may be
}

template <int BYTES> static void copy_async(void *to, const void *from, int valid) {
    simulate_require((unsigned long)to % BYTES == 0 && (unsigned long)from % BYTES == 0,
                     "a misaligned cp.async");
    simulate_start_copy(to, from, valid, BYTES);
}

template <int BYTES> static void copy_async_if(void *to, const void *from, bool inside) {
    copy_async<BYTES>(to, inside ? from : to, inside ? BYTES : 0);
}

static void close_copy_group() {
    simulate_close_copy_group();
}

template <int PENDING> static void await_copy_groups() {
    simulate_await_copy_groups(PENDING);
}

struct MatrixLoad {
    struct alignas(16) Row {
        unsigned short at[8];
    } row;
    unsigned short *halves;
};

// Reading registers needs no check, and this is the busiest loop.
template <bool TRANSPOSE>
[[clang::no_sanitize("address")]] static void deal_rows(void *const *lanes) {
    auto loads = (MatrixLoad *const *)lanes;
    for (int lane = 0; lane < 32; lane++) {
        for (int half = 0; half < 8; half++) {
            int i = lane / 4, j = lane % 4 * 2 + half % 2;
            loads[lane]->halves[half] =
                loads[half / 2 * 8 + (TRANSPOSE ? j : i)]->row.at[TRANSPOSE ? i : j];
        }
    }
}

template <bool TRANSPOSE> static void load_matrices(unsigned (&to)[4], const void *row) {
    MatrixLoad mine = {*(const MatrixLoad::Row *)row, (unsigned short *)to};
    simulate_wave(deal_rows<TRANSPOSE>, &mine);
}

// compilers.c gives each instruction's number its name.
template <int DTYPE, class Sum, class Register>
static void mma(Sum *sums, const Register *a, const Register *b) {
    int instruction = DTYPE == GFXTUNE_F64    ? mma_f64
                      : DTYPE == GFXTUNE_F16  ? mma_f16
                      : DTYPE == GFXTUNE_BF16 ? mma_bf16
                      : DTYPE == GFXTUNE_F8   ? mma_f8
                                              : mma_i8;
    MatrixOperands mine = {instruction, a, b, sums, 16, 4 * sizeof(Sum)};
    simulate_wave(simulate_matrix_instruction, &mine);
}

static void mma_deep(double *sums, const double *a, const double *b) {
    MatrixOperands mine = {mma_deep_f64, a, b, sums, 32, 32};
    simulate_wave(simulate_matrix_instruction, &mine);
}

static void await_launch_ahead() {}
static void admit_next_launch() {}

} // namespace ptx
