// The formats in which winners can be written. Each gives the same bytes for the same winners.
#ifndef GFXTUNE_EXPORT_EXPORT_H
#define GFXTUNE_EXPORT_EXPORT_H

#include "db/store.h"

typedef struct {
    const char *name;
    // The winners are sorted by device, and there is at least one.
    bool (*write)(const Winners *winners, FILE *out, Error *error);
} Exporter;

const Exporter *exporter_find(const char *name, Error *error);

// The cells of a winner that every table of them shares.
void winner_cells(const Winner *winner, Table *table);

#endif
