// AMD's builtins. compilers.c defines each matrix instruction as a call of simulate_multiply.
#include "language.hpp"

// Kernels only move its bits, and the host would convert it at every move.
#define __bf16 short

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

static void keep_order() {}

static void barrier() {
    simulate_barrier();
}

template <int PRIORITY> static void set_priority() {}

} // namespace isa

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
