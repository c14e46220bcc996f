// Host allocation for bookkeeping. Running out of it ends the process with EXIT_MACHINE.
#ifndef GFXTUNE_BASE_MEMORY_H
#define GFXTUNE_BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Zeroed.
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t bytes) __attribute__((returns_nonnull));
char *duplicate(const char *text) __attribute__((returns_nonnull));

// Makes room for element `count` and zeroes it. The capacity is the next power of two.
void *grow_by_one(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

// Adds a zeroed element to a heap array and gives its address.
#define APPEND(array, count)                                                                       \
    ((array) =                                                                                     \
         (__typeof__(array))grow_by_one((void *)(array), (count), sizeof(__typeof__(*(array)))),   \
     &(array)[(count)++])

#endif
