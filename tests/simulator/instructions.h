// The matrix instructions that the simulator knows, and which lane holds which element.
#ifndef GFXTUNE_SIMULATOR_INSTRUCTIONS_H
#define GFXTUNE_SIMULATOR_INSTRUCTIONS_H

#include <stdbool.h>

typedef enum { MFMA, MFMA_F64, MFMA_HALVES, WMMA_11, WMMA_12, WMMA_12_BYTES, MMA } LaneLayout;

// D[m, n] += A[m, k] * B[k, n]
typedef struct {
    const char *name; // for AMD, what follows __builtin_amdgcn_
    LaneLayout layout;
    int dtype, m, n, k;
} Instruction;

typedef enum { OPERAND_A, OPERAND_B, OPERAND_D } Operand;

typedef struct {
    int row, column;
} Cell;

// Ends with a NULL name.
extern const Instruction instructions[];
// Whether f8 is gfx942's flavour.
extern bool instructions_use_fnuz;

int instruction_lanes(const Instruction *instruction);
int elements_per_lane(const Instruction *instruction, Operand operand);
Cell cell_of(const Instruction *instruction, Operand operand, int lane, int element);

// Infinities count as NaN: either spoils the sum.
double element_at(int dtype, const void *array, int index);
void add_to_sum(int dtype, void *sums, int index, double product);

#endif
