// The commands, and what several of them make of the options.
#ifndef GFXTUNE_CLI_COMMAND_H
#define GFXTUNE_CLI_COMMAND_H

#include "cli/options.h"
#include "search/search.h"

typedef enum { OPERANDS_NONE, OPERANDS_OPTIONAL, OPERANDS_REQUIRED } OperandRule;

typedef struct {
    const char *name, *operands, *summary;
    OperandRule operand_rule;
    CommandMask mask;
    // False for any exit status but 0.
    bool (*run)(const Options *options, Error *error);
} Command;

extern const Command tune_command, profile_command, problems_command, instances_command,
    compile_command, lookup_command, export_command, devices_command;

// The canonical text of the problem that the operands spell. The caller frees it; NULL on failure.
char *problem_from_operands(const Options *options, Problem *problem, Error *error);
Table *table_from_options(const Options *options, const char *columns);
const char *database_path(const Options *options);

// On a typical device of `arch`, or without one on the device that the options choose.
// Close the search whether or not this succeeds.
bool search_from_options(Search *search, const Options *options, const char *arch, WorkerRole role,
                         Error *error);

// A database opened for reading, and what the options select in it.
typedef struct {
    Store *store;
    Selection selection;
    char arch[32];
} Query;

// Close the store whether or not this succeeds.
bool query_from_options(Query *query, const Options *options, Error *error);

#endif
