// What the double of the HIP runtime offers to the doubles of the libraries that run on it.
#ifndef GFXTUNE_TESTS_BACKEND_DOUBLES_DEVICE_H
#define GFXTUNE_TESTS_BACKEND_DOUBLES_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

enum { LARGEST_TASK = 1408 };

// Runs `work` on a copy of the argument, now or whenever a graph that is being recorded is
// launched, and moves the device's clock on. False for any stream but the one that was created.
bool device_enqueue(void *stream, void (*work)(const void *argument), const void *argument,
                    size_t bytes, double microseconds);

// Like ROCm 7, the runtime keeps an error until hipGetLastError reads it. Gives `status`.
int device_keep_error(int status);

// Whether DOUBLE_FAILS names the function.
bool device_fails(const char *function);
// An environment variable, or the fallback.
const char *device_setting(const char *name, const char *fallback);

#endif
