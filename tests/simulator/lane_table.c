// lane_table: prints `instruction,operand,lane,element,row,column` for each of the simulator's AMD
// instructions.
#include "instructions.h"

#include <stdio.h>

static void print_operand(const Instruction *instruction, Operand operand) {
    for (int lane = 0; lane < instruction_lanes(instruction); lane++) {
        for (int e = 0; e < elements_per_lane(instruction, operand); e++) {
            Cell cell = cell_of(instruction, operand, lane, e);
            printf("%s,%c,%d,%d,%d,%d\n", instruction->name, "ABD"[operand], lane, e, cell.row,
                   cell.column);
        }
    }
}

int main(void) {
    for (const Instruction *instruction = instructions; instruction->name; instruction++)
        for (Operand operand = OPERAND_A; instruction->layout != MMA && operand <= OPERAND_D;
             operand++)
            print_operand(instruction, operand);
    return 0;
}
