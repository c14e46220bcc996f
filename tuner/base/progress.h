// Standard error: notes, and progress as a bar on a terminal or as plain lines in a log.
#ifndef GFXTUNE_BASE_PROGRESS_H
#define GFXTUNE_BASE_PROGRESS_H

#include "base/error.h"

#include <stddef.h>

// One line, which never collides with the bar.
void note(const char *format, ...) PRINTF_LIKE(1);

// A job of `items` steps whose weights add up to `total_weight`. Time left follows the weights.
void progress_begin(size_t items, double total_weight);
void progress_next(double weight);
// The current item needs no work, so it says nothing about the pace.
void progress_skip(void);
// What is going on, and the share of the current item that is done.
void progress_update(double share, const char *format, ...) PRINTF_LIKE(2);
// Shows the last update again if it is time to.
void progress_tick(void);
void progress_end(void);

#endif
