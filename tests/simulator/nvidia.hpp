// Takes the place of <gfxtune/ptx.h>.
#define GFXTUNE_PTX_H

#include "elements.hpp"

#include <gfxtune/words.h>

static double sqrt(double value) {
    return __builtin_sqrt(value);
}

static void atomicAdd(unsigned long long *total, unsigned long long value) {
    *total += value;
}

static void atomicMax(unsigned long long *largest, unsigned long long value) {
    *largest = value > *largest ? value : *largest;
}

static unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned long long both = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (unsigned)(both >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

namespace ptx {

using namespace simulator;

static float f16_to_float(unsigned short bits) {
    return (float)__builtin_bit_cast(_Float16, bits);
}

static unsigned short f16_from_float(float value) {
    return __builtin_bit_cast(unsigned short, (_Float16)value);
}

static unsigned short bf16_from_float(float value) {
    int exponent = 0;
    double fraction = __builtin_frexp(value, &exponent);
    float rounded = (float)__builtin_ldexp(__builtin_rint(fraction * 256), exponent - 8);
    return value == value ? __builtin_bit_cast(unsigned, rounded) >> 16 : 0x7fff;
}

static float exp2(float x) {
    return __builtin_exp2f(x);
}

// A copy may land at any time until it is awaited, so its place holds NaN until then.
struct Copies {
    struct {
        void *to;
        char data[16];
        unsigned bytes, group;
    } queue[256];
    unsigned started, landed, groups;
};

static Copies copies[most_threads];

template <int BYTES> static void copy_async(void *to, const void *from, int valid) {
    require((size_t)to % BYTES == 0 && (size_t)from % BYTES == 0, "a misaligned cp.async");
    Copies &mine = copies[thread];
    auto &copy = mine.queue[mine.started++ % 256] = {to, {}, BYTES, mine.groups};
    std::memcpy(copy.data, from, valid);
    std::memset(to, 0xff, BYTES);
}

static void close_copy_group() {
    copies[thread].groups++;
}

template <int PENDING> static void await_copy_groups() {
    for (Copies &mine = copies[thread]; mine.landed != mine.started; mine.landed++) {
        auto &copy = mine.queue[mine.landed % 256];
        if (copy.group + PENDING >= mine.groups)
            return;
        std::memcpy(copy.to, copy.data, copy.bytes);
    }
}

template <bool TRANSPOSE> static void load_matrices(unsigned (&to)[4], const void *row) {
    require((size_t)row % 16 == 0, "a misaligned ldmatrix");
    struct Row {
        unsigned short at[8];
    };
    Gathered<Row> rows(read_as<Row>(row, 0));
    for (int matrix = 0; matrix < 4; matrix++) {
        const Row *lines = rows.of + 8 * matrix;
        unsigned i = lane() / 4, j = lane() % 4 * 2;
        to[matrix] = TRANSPOSE ? lines[j].at[i] | (unsigned)lines[j + 1].at[i] << 16
                               : lines[i].at[j] | (unsigned)lines[i].at[j + 1] << 16;
    }
}

// Four lanes share a row, with a register's worth of k each; then comes the second half of k.
template <class Element, class Sum>
static void mma_of(Sum *sum, const unsigned *a, const unsigned *b) {
    struct Operands {
        unsigned a[4], b[2];
    };
    Gathered<Operands> lanes({{a[0], a[1], a[2], a[3]}, {b[0], b[1]}});
    for (int i = 0; i < 4; i++) {
        unsigned row = lane() / 4, column = lane() % 4 * 2 + i % 2;
        double total = sum[i];
        for (int part = 0; part < 8; part++)
            for (int e = 0; e < 4 / Element::bytes; e++)
                total += Element::at(&lanes.of[4 * row + part % 4].a[part / 4 * 2 + i / 2], e) *
                         Element::at(&lanes.of[4 * column + part % 4].b[part / 4], e);
        sum[i] = (Sum)total;
    }
}

template <int DTYPE, class Sum> static void mma(Sum *sum, const unsigned *a, const unsigned *b) {
    if constexpr (DTYPE == GFXTUNE_F16)
        mma_of<F16>(sum, a, b);
    else if constexpr (DTYPE == GFXTUNE_BF16)
        mma_of<Bf16>(sum, a, b);
    else if constexpr (DTYPE == GFXTUNE_F8)
        mma_of<F8>(sum, a, b);
    else
        mma_of<I8>(sum, a, b);
}

template <int DTYPE> static void mma(double *sum, const double *a, const double *b) {
    struct Operands {
        double a[2], b;
    };
    Gathered<Operands> lanes({{a[0], a[1]}, b[0]});
    for (int i = 0; i < 4; i++)
        for (int k = 0; k < 4; k++)
            sum[i] += lanes.of[lane() / 4 * 4 + k].a[i / 2] *
                      lanes.of[(lane() % 4 * 2 + i % 2) * 4 + k].b;
}

} // namespace ptx
