// AMD's layouts are those that its matrix instruction calculator gives; for gfx950, which it lacks,
// they extend gfx942's, but for the scaled instructions, whose order is that of Composable Kernel's
// test of them. Elements are decoded here, apart from the kernels' conversions.
#include "instructions.h"

#include "workgroup.h"

#include <gfxtune/words.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_SIDE = 32, LONGEST_K = 128, MOST_CELLS = 2048 };

const Instruction instructions[] = {
    {"mfma_f64_16x16x4f64", MFMA_F64, GFXTUNE_F64, 16, 16, 4},
    {"mfma_f32_16x16x4f32", MFMA, GFXTUNE_F32, 16, 16, 4},
    {"mfma_f32_32x32x2f32", MFMA, GFXTUNE_F32, 32, 32, 2},
    {"mfma_f32_16x16x16f16", MFMA, GFXTUNE_F16, 16, 16, 16},
    {"mfma_f32_32x32x8f16", MFMA, GFXTUNE_F16, 32, 32, 8},
    {"mfma_f32_16x16x32_f16", MFMA, GFXTUNE_F16, 16, 16, 32},
    {"mfma_f32_32x32x16_f16", MFMA, GFXTUNE_F16, 32, 32, 16},
    {"mfma_f32_16x16x8bf16", MFMA, GFXTUNE_BF16, 16, 16, 8},
    {"mfma_f32_32x32x4bf16", MFMA, GFXTUNE_BF16, 32, 32, 4},
    {"mfma_f32_16x16x16bf16_1k", MFMA, GFXTUNE_BF16, 16, 16, 16},
    {"mfma_f32_32x32x8bf16_1k", MFMA, GFXTUNE_BF16, 32, 32, 8},
    {"mfma_f32_16x16x32_bf16", MFMA, GFXTUNE_BF16, 16, 16, 32},
    {"mfma_f32_32x32x16_bf16", MFMA, GFXTUNE_BF16, 32, 32, 16},
    {"mfma_f32_16x16x32_fp8_fp8", MFMA, GFXTUNE_F8, 16, 16, 32},
    {"mfma_f32_32x32x16_fp8_fp8", MFMA, GFXTUNE_F8, 32, 32, 16},
    {"mfma_scale_f32_16x16x128_f8f6f4", MFMA_HALVES, GFXTUNE_F8, 16, 16, 128},
    {"mfma_scale_f32_16x16x128_f8f6f4_on_f4", MFMA, GFXTUNE_F4, 16, 16, 128},
    {"mfma_scale_f32_32x32x64_f8f6f4", MFMA_HALVES, GFXTUNE_F8, 32, 32, 64},
    {"mfma_i32_16x16x16i8", MFMA, GFXTUNE_I8, 16, 16, 16},
    {"mfma_i32_32x32x8i8", MFMA, GFXTUNE_I8, 32, 32, 8},
    {"mfma_i32_16x16x32_i8", MFMA, GFXTUNE_I8, 16, 16, 32},
    {"mfma_i32_32x32x16_i8", MFMA, GFXTUNE_I8, 32, 32, 16},
    {"mfma_i32_16x16x64_i8", MFMA, GFXTUNE_I8, 16, 16, 64},
    {"mfma_i32_32x32x32_i8", MFMA, GFXTUNE_I8, 32, 32, 32},
    {"wmma_f32_16x16x16_f16_w32", WMMA_11, GFXTUNE_F16, 16, 16, 16},
    {"wmma_f32_16x16x16_bf16_w32", WMMA_11, GFXTUNE_BF16, 16, 16, 16},
    {"wmma_i32_16x16x16_iu8_w32", WMMA_11, GFXTUNE_I8, 16, 16, 16},
    {"wmma_f32_16x16x16_f16_w32_gfx12", WMMA_12, GFXTUNE_F16, 16, 16, 16},
    {"wmma_f32_16x16x16_bf16_w32_gfx12", WMMA_12, GFXTUNE_BF16, 16, 16, 16},
    {"wmma_f32_16x16x16_fp8_fp8_w32_gfx12", WMMA_12_BYTES, GFXTUNE_F8, 16, 16, 16},
    {"wmma_i32_16x16x16_iu8_w32_gfx12", WMMA_12_BYTES, GFXTUNE_I8, 16, 16, 16},
    {"mma_f64", MMA, GFXTUNE_F64, 16, 8, 4},
    {"mma_deep_f64", MMA, GFXTUNE_F64, 16, 8, 8},
    {"mma_f16", MMA, GFXTUNE_F16, 16, 8, 16},
    {"mma_bf16", MMA, GFXTUNE_BF16, 16, 8, 16},
    {"mma_f8", MMA, GFXTUNE_F8, 16, 8, 32},
    {"mma_i8", MMA, GFXTUNE_I8, 16, 8, 32},
    {0},
};

bool instructions_use_fnuz;

int instruction_lanes(const Instruction *instruction) {
    return instruction->layout <= MFMA_HALVES ? 64 : 32;
}

int elements_per_lane(const Instruction *instruction, Operand operand) {
    int rows = operand == OPERAND_B ? instruction->k : instruction->m;
    int columns = operand == OPERAND_A ? instruction->k : instruction->n;
    bool held_twice = instruction->layout == WMMA_11 && operand != OPERAND_D;
    return rows * columns * (held_twice ? 2 : 1) / instruction_lanes(instruction);
}

static int amd_k(const Instruction *instruction, int group, int element) {
    if (instruction->layout == WMMA_11)
        return element;
    if (instruction->layout == WMMA_12)
        return element / 4 * 8 + group * 4 + element % 4;
    if (instruction->layout == MFMA_HALVES)
        return element / 16 * instruction->k / 2 + group * 16 + element % 16;
    return group * elements_per_lane(instruction, OPERAND_A) + element;
}

static int amd_sum_row(const Instruction *instruction, int group, int element) {
    switch (instruction->layout) {
    case MFMA:
    case MFMA_HALVES:
        return element / 4 * 8 + group * 4 + element % 4;
    case MFMA_F64:
        return element * 4 + group;
    case WMMA_11:
        return element * 2 + group;
    default:
        return group * 8 + element;
    }
}

// Four lanes share a row, with a register's worth of k each; then comes the second half of k.
static Cell nvidia_cell(const Instruction *instruction, Operand operand, int lane, int element) {
    int packed = instruction->dtype == GFXTUNE_F64 ? 1 : instruction->k / 8;
    int word = element / packed, k = lane % 4 * packed + element % packed;
    if (operand == OPERAND_A)
        return (Cell){lane / 4 + word % 2 * 8, k + word / 2 * 4 * packed};
    if (operand == OPERAND_B)
        return (Cell){k + word * 4 * packed, lane / 4};
    return (Cell){lane / 4 + element / 2 * 8, lane % 4 * 2 + element % 2};
}

Cell cell_of(const Instruction *instruction, Operand operand, int lane, int element) {
    if (instruction->layout == MMA)
        return nvidia_cell(instruction, operand, lane, element);
    int group = lane / instruction->m, member = lane % instruction->m;
    if (operand == OPERAND_A)
        return (Cell){member, amd_k(instruction, group, element)};
    if (operand == OPERAND_B)
        return (Cell){amd_k(instruction, group, element), member};
    return (Cell){amd_sum_row(instruction, group, element), member};
}

// Several times faster than ldexp.
static double power_of_two(int exponent) {
    union {
        uint64_t bits;
        double value;
    } power = {(uint64_t)(exponent + 1023) << 52};
    return power.value;
}

static inline double small_float(unsigned bits, int exponent_bits, int fraction_bits, int bias) {
    unsigned one = 1U << fraction_bits, exponent = bits / one % (1U << exponent_bits);
    double size = (bits % one + (exponent ? one : 0)) *
                  power_of_two((int)(exponent ? exponent : 1) - bias - fraction_bits);
    return bits >> (exponent_bits + fraction_bits) ? -size : size;
}

double element_at(int dtype, const void *array, int index) {
    if (dtype == GFXTUNE_F64)
        return ((const double *)array)[index];
    if (dtype == GFXTUNE_F32)
        return ((const float *)array)[index];
    if (dtype == GFXTUNE_I8)
        return ((const int8_t *)array)[index];
    if (dtype == GFXTUNE_F4)
        return small_float(((const uint8_t *)array)[index / 2] >> index % 2 * 4 & 15U, 2, 1, 1);
    if (dtype == GFXTUNE_F8) {
        unsigned bits = ((const uint8_t *)array)[index];
        bool is_nan = instructions_use_fnuz ? bits == 0x80 : bits % 0x80 == 0x7f;
        return is_nan ? NAN : small_float(bits, 4, 3, instructions_use_fnuz ? 8 : 7);
    }
    unsigned bits = ((const uint16_t *)array)[index];
    if (dtype == GFXTUNE_F16)
        return bits % 0x8000 >= 0x7c00 ? NAN : small_float(bits, 5, 10, 15);
    return bits % 0x8000 >= 0x7f80 ? NAN : small_float(bits, 8, 7, 127);
}

float simulate_f8_to_float(unsigned char bits) {
    return (float)element_at(GFXTUNE_F8, &bits, 0);
}

unsigned short simulate_bf16_from_float(float value) {
    int exponent = 0;
    double fraction = frexpf(value, &exponent);
    float rounded = (float)ldexp(rint(fraction * 256), exponent - 8);
    uint32_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    return isnan(value) ? 0x7fff : (unsigned short)(bits >> 16);
}

void add_to_sum(int dtype, void *sums, int index, double product) {
    if (dtype == GFXTUNE_F64)
        ((double *)sums)[index] += product;
    else if (dtype == GFXTUNE_I8)
        ((uint32_t *)sums)[index] += (uint32_t)(int32_t)product;
    else
        ((float *)sums)[index] = (float)(((float *)sums)[index] + product);
}

static void check_operands(const Instruction *instruction, void *const *lanes) {
    const MatrixOperands *first = lanes[0];
    int in_bits = (int)GFXTUNE_BITS(instruction->dtype), sum_bytes = in_bits == 64 ? 8 : 4;
    simulate_require(
        instruction_lanes(instruction) == (int)simulated.wave_size &&
            elements_per_lane(instruction, OPERAND_A) * in_bits == 8 * (int)first->a_bytes &&
            elements_per_lane(instruction, OPERAND_D) * sum_bytes == (int)first->sums_bytes,
        "a matrix instruction's operands have the wrong size");
    for (int lane = 0; instruction->layout == WMMA_11 && lane < 16; lane++) {
        const MatrixOperands *low = lanes[lane], *high = lanes[lane + 16];
        simulate_require(memcmp(low->a, high->a, low->a_bytes) == 0 &&
                             memcmp(low->b, high->b, low->a_bytes) == 0,
                         "the halves of a wave hold different operands");
    }
}

// A's rows or B's columns, for each position of k.
typedef double Factor[LONGEST_K][LONGEST_SIDE];

// A lane's scale belongs to 32 positions of its row, whichever lanes hold those.
static void apply_scales(const Instruction *instruction, void *const *lanes, Factor a, Factor b) {
    for (int lane = 0; lane < instruction_lanes(instruction); lane++) {
        const MatrixOperands *given = lanes[lane];
        if (!given->a_exponent && !given->b_exponent)
            continue;
        int row = lane % instruction->m, first = lane / instruction->m * 32;
        for (int k = first; k < first + 32; k++) {
            a[k][row] *= given->a_exponent == 128 ? NAN : power_of_two(given->a_exponent);
            b[k][row] *= given->b_exponent == 128 ? NAN : power_of_two(given->b_exponent);
        }
    }
}

// Every lane's cells in turn. They are kept, since finding them takes longer than the product.
static const Cell *cells_of(const Instruction *instruction, Operand operand) {
    static Cell known[sizeof instructions / sizeof *instructions][3][MOST_CELLS];
    static bool is_known[sizeof instructions / sizeof *instructions][3];
    Cell *cells = known[instruction - instructions][operand];
    if (!is_known[instruction - instructions][operand]) {
        int count = elements_per_lane(instruction, operand);
        for (int i = 0; i < instruction_lanes(instruction) * count; i++)
            cells[i] = cell_of(instruction, operand, i / count, i % count);
        is_known[instruction - instructions][operand] = true;
    }
    return cells;
}

static void gather(const Instruction *instruction, Operand operand, void *const *lanes, Factor to) {
    int count = elements_per_lane(instruction, operand);
    const Cell *cell = cells_of(instruction, operand);
    for (int lane = 0; lane < instruction_lanes(instruction); lane++) {
        const MatrixOperands *given = lanes[lane];
        for (int e = 0; e < count; e++, cell++) {
            if (operand == OPERAND_A)
                to[cell->column][cell->row] = element_at(instruction->dtype, given->a, e);
            else
                to[cell->row][cell->column] = element_at(instruction->dtype, given->b, e);
        }
    }
}

// Eight columns at a time, which the compiler keeps in vector registers.
static void multiply(const Instruction *instruction, Factor a, Factor b,
                     double products[LONGEST_SIDE][LONGEST_SIDE]) {
    for (int row = 0; row < instruction->m; row++) {
        for (int first = 0; first < instruction->n; first += 8) {
            double sums[8] = {0};
            for (int k = 0; k < instruction->k; k++) {
#pragma GCC unroll 8
                for (int j = 0; j < 8; j++)
                    sums[j] += a[k][row] * b[k][first + j];
            }
            memcpy(&products[row][first], sums, sizeof sums);
        }
    }
}

void simulate_matrix_instruction(void *const *lanes) {
    static Factor a, b;
    static double products[LONGEST_SIDE][LONGEST_SIDE];
    const Instruction *instruction = &instructions[((const MatrixOperands *)lanes[0])->instruction];
    check_operands(instruction, lanes);
    gather(instruction, OPERAND_A, lanes, a);
    gather(instruction, OPERAND_B, lanes, b);
    apply_scales(instruction, lanes, a, b);
    multiply(instruction, a, b, products);
    int count = elements_per_lane(instruction, OPERAND_D);
    const Cell *cell = cells_of(instruction, OPERAND_D);
    for (int lane = 0; lane < instruction_lanes(instruction); lane++)
        for (int e = 0; e < count; e++, cell++)
            add_to_sum(instruction->dtype, ((MatrixOperands *)lanes[lane])->sums, e,
                       products[cell->row][cell->column]);
}
