// AMD's builtins. compilers.c defines each matrix instruction as a call of simulate_multiply.
#include "language.hpp"

// Kernels only move its bits, and the host would convert it at every move.
#define __bf16 short

static float __builtin_amdgcn_cvt_f32_fp8(int word, int byte) {
    return simulate_f8_to_float(word >> 8 * byte);
}

// Takes the place of <gfxtune/gpu/amd_isa.h> and <gfxtune/cdna/isa.h>.
#define GFXTUNE_AMD_ISA_H
#define GFXTUNE_CDNA_ISA_H

namespace isa {

typedef int Words __attribute__((ext_vector_type(4)));

struct Buffer {
    const char *start;
    unsigned bytes;
};

static void require_uniform(unsigned long value) {
    simulate_wave(simulate_require_uniform, (void *)value);
}

static int uniform(int value) {
    require_uniform(value);
    return value;
}

static Buffer buffer(const void *start, unsigned bytes) {
    require_uniform((unsigned long)start);
    require_uniform(bytes);
    return {(const char *)start, bytes};
}

static void move(Buffer &buffer, long long bytes) {
    require_uniform(bytes);
    buffer.start += bytes;
}

static void resize(Buffer &buffer, unsigned bytes) {
    require_uniform(bytes);
    buffer.bytes = bytes;
}

static bool is_inside(Buffer buffer, unsigned long offset, unsigned bytes) {
    simulate_require(offset >= buffer.bytes || offset + bytes <= buffer.bytes,
                     "a load straddles the end of its buffer, which is not modelled");
    return offset < buffer.bytes;
}

static Words load(Buffer from, unsigned offset) {
    return is_inside(from, offset, sizeof(Words)) ? *(const Words *)(from.start + offset) : Words{};
}

template <int BYTES> static void load_to_shared(char *to, Buffer from, unsigned offset) {
    require_uniform((unsigned long)to);
    simulate_start_copy(to + simulated.lane * BYTES, from.start + offset,
                        is_inside(from, offset, BYTES) ? BYTES : 0, BYTES);
    simulate_close_copy_group(); // the hardware counts each load
}

template <int PENDING = 0> static void await_loads_to_shared() {
    simulate_await_copy_groups(PENDING);
}

template <class T> static T read_shared(const T *from) {
    return *from;
}

static unsigned bf16_pair(float low, float high) {
    return simulate_bf16_from_float(low) | (unsigned)simulate_bf16_from_float(high) << 16;
}

template <class T> static void compute_now(T &) {}

static void keep_order() {}

static void barrier() {
    simulate_barrier();
}

template <int PRIORITY> static void set_priority() {}

} // namespace isa

static int __builtin_amdgcn_ds_bpermute(int byte, int value) {
    return simulate_shuffle(value, byte / 4);
}

static int __builtin_amdgcn_readlane(int value, int lane) {
    return simulate_shuffle(value, isa::uniform(lane));
}

template <class Operand, class Sums, class... Modifiers>
static Sums simulate_multiply(int instruction, Operand a, Operand b, Sums sums,
                              Modifiers... modifiers) {
    simulate_require((!modifiers && ...), "a matrix instruction's modifiers are not modelled");
    MatrixOperands mine = {instruction, &a, &b, &sums, sizeof a, sizeof sums};
    simulate_wave(simulate_matrix_instruction, &mine);
    return sums;
}

template <class Operand, class Sums>
static Sums simulate_multiply(int instruction, bool a_signed, Operand a, bool b_signed, Operand b,
                              Sums sums, bool clamp) {
    return simulate_multiply(instruction, a, b, sums, !a_signed, !b_signed, clamp);
}

// gfx950's instruction with scales. Without them, kernels pass a constant 0, which is an int.
template <class Operand, class Sums>
static Sums simulate_multiply(int instruction, Operand a, Operand b, Sums sums, int a_format,
                              int b_format, int a_byte, unsigned a_scale, int b_byte,
                              unsigned b_scale) {
    constexpr int e4m3 = 0, e2m1 = 4;
    simulate_require(a_format == b_format && (a_format == e4m3 || a_format == e2m1),
                     "these formats of a matrix instruction are not modelled");
    bool is_f4 = a_format == e2m1; // its row of the table is the next, and it reads half as much
    MatrixOperands mine = {instruction + is_f4,
                           &a,
                           &b,
                           &sums,
                           (unsigned)sizeof a >> is_f4,
                           sizeof sums,
                           (int)(a_scale >> 8 * a_byte & 0xff) - 127,
                           (int)(b_scale >> 8 * b_byte & 0xff) - 127};
    simulate_wave(simulate_matrix_instruction, &mine);
    return sums;
}
