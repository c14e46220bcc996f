// Problems that a user's family was perhaps never meant for, though its `supports` may accept them.
//
// We first look for a plain problem that the family accepts, and then change one thing at a time:
// beta, alpha, a padded leading dimension, a batch, a ragged size, each other type and layout.
#ifndef GFXTUNE_CLI_COMMANDS_SELFTEST_PROBES_H
#define GFXTUNE_CLI_COMMANDS_SELFTEST_PROBES_H

#include "base/text.h"

// Both append canonical texts that the list does not have yet.
// Plain problems of every operation, type and layout, the most usual first.
void add_plain_problems(Strings *problems);
// The problem itself, and each valid problem that differs from it in one feature.
void add_variations(const char *problem, Strings *problems);

#endif
