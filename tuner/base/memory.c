#include "base/memory.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory) {
    if (!memory) {
        fputs("gfxtune: out of host memory\n", stderr);
        exit(EXIT_MACHINE);
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

void *reallocate(void *memory, size_t bytes) {
    return checked(realloc(memory, bytes));
}

char *duplicate(const char *text) {
    return checked(strdup(text));
}

void *grow_by_one(void *array, size_t count, size_t size) {
    bool full = (count & (count - 1)) == 0;
    if (full || !array)
        array = reallocate(array, (count ? 2 * count : 1) * size);
    memset((char *)array + count * size, 0, size);
    return array;
}
