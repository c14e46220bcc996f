// The launcher. Written by `gfxtune export`; do not edit. Compile it with this folder on the
// include path, which is also where the assembler looks for the code objects.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const unsigned char *bytes;
    size_t size;
} gfxtune_code;

// Defined, it makes the table list its code objects.
#define GFXTUNE_EMBED(name, path)                                                                  \
    __asm__(".pushsection .rodata\n.balign 64\n.globl " #name "\n.hidden " #name "\n" #name        \
            ":\n.incbin \"" path "\"\n.popsection");                                               \
    extern const unsigned char name[] __attribute__((visibility("hidden")));

#include "gfxtune_bundle.h"

typedef struct {
    char arch[256], name[256];
    int count;
} gfxtune_card;

enum { GFXTUNE_MAP_WORDS = 16, GFXTUNE_MOST_ARGUMENTS = 128 };

// What a kernel takes: its tensor maps, then its operation's struct of eight-byte members.
typedef struct {
    int64_t words[GFXTUNE_MAPS * GFXTUNE_MAP_WORDS + GFXTUNE_MOST_ARGUMENTS];
} gfxtune_arguments;

// A GPU's runtime takes as many of these as the kernel has parameters: one for a struct.
static inline void gfxtune_point_at(gfxtune_arguments *arguments, void **parameters) {
    for (int i = 0; i < GFXTUNE_PASSED; i++)
        parameters[i] = &arguments->words[i];
}
