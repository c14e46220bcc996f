// Failures travel up as a message and the exit status that they call for.
#ifndef GFXTUNE_BASE_ERROR_H
#define GFXTUNE_BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef enum {
    EXIT_DONE = 0,
    EXIT_FOUND = 1,
    EXIT_USAGE = 2,
    EXIT_MACHINE = 3,
    EXIT_STOPPED = 4,
} ExitStatus;

enum { ERROR_TEXT_SIZE = 2048 };

typedef struct {
    ExitStatus status;
    bool out_of_memory;
    char text[ERROR_TEXT_SIZE];
} Error;

void error_set(Error *error, ExitStatus status, const char *format, ...) PRINTF_LIKE(3);
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);
void error_append(Error *error, const char *format, ...) PRINTF_LIKE(2);

// For `return fail(...)`. Macros, so that static analysis sees the false.
#define fail(...) (error_set(__VA_ARGS__), false)
#define fail_within(...) (error_prefix(__VA_ARGS__), false)

#endif
