// Each file commands/NAME.c defines NAME_command, and the build lists them.
#ifndef GFXTUNE_CLI_COMMAND_H
#define GFXTUNE_CLI_COMMAND_H

#include "cli/options.h"
#include "ops/problem.h"

typedef enum { OPERANDS_NONE, OPERANDS_OPTIONAL, OPERANDS_REQUIRED } OperandRule;

enum { MOST_OPTION_TABLES = 8 };

typedef struct {
    const char *name, *operands, *summary;
    OperandRule operand_rule;
    const Option *options[MOST_OPTION_TABLES + 1];
    // False for any exit status but 0.
    bool (*run)(const Strings *operands, Error *error);
} Command;

// Ends with NULL.
extern const Command *const commands[];

// The canonical text of the problem that the operands spell. The caller frees it; NULL on failure.
char *problem_from_operands(const Strings *operands, Problem *problem, Error *error);

// --format table|csv|json, and a table on standard output in that format.
extern const Option table_options[];
extern const char *output_format;
Table *output_table(const char *columns);

#endif
