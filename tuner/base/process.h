// Child processes and the machine's cores. No shell is ever involved.
#ifndef GFXTUNE_BASE_PROCESS_H
#define GFXTUNE_BASE_PROCESS_H

#include "base/text.h"

// Runs a NULL-ended command from PATH and collects its standard output and error. Fails only when
// it cannot start. `status` is its exit status, or 128 plus the signal that ended it.
bool run_program(const char *const *command, Text *output, int *status, Error *error);

// The cores that this process may use.
int core_count(void);

// After this, SIGINT and SIGTERM only raise the flag; a second one ends the process.
void catch_stop_signals(void);
bool stop_requested(void);

#endif
