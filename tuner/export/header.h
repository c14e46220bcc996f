// The parts of the lookup header.
#ifndef GFXTUNE_EXPORT_HEADER_H
#define GFXTUNE_EXPORT_HEADER_H

#include "export/export.h"

// A winner, with its places in the header's lists.
typedef struct {
    const Winner *winner;
    int device, instance;
} HeaderRow;

// The operation's struct, its table and its finder.
bool header_add_op(Text *out, const Op *op, const HeaderRow *rows, size_t count, Error *error);

#endif
