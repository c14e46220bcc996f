// Checks that the device's times can be trusted.
#ifndef GFXTUNE_CLI_COMMANDS_SELFTEST_TIMER_CHECKS_H
#define GFXTUNE_CLI_COMMANDS_SELFTEST_TIMER_CHECKS_H

#include "backend/backend.h"
#include "base/table.h"

// Opens the device in this process, adds a row for each check, and gives how many failed.
int add_timer_rows(Table *table, const Device *device);

#endif
