// Each file formats/NAME.c defines NAME_exporter, and the build lists them. The same database
// always gives the same bytes.
#ifndef GFXTUNE_EXPORT_EXPORT_H
#define GFXTUNE_EXPORT_EXPORT_H

#include "db/store.h"

// Which instances a table may use.
typedef struct {
    int64_t most_kernels;   // on each device; 0 for any number
    int64_t most_workspace; // in bytes; INT64_MAX for any amount
    bool only_compiled;     // no vendor's library, and no code but what was measured
    Strings kernel_folders; // of users' families, ahead of those that the runs recorded
} Limits;

typedef struct {
    Store *store;
    Selection selection;
    const char *output; // "-" is standard output
    Strings bases;      // tables to update; where two have a key, the first counts
    const char *prefix; // of the names in generated code
    Limits limits;
} ExportRequest;

typedef struct {
    const char *name;
    bool (*write)(const ExportRequest *request, Error *error);
    bool updates_base, obeys_limits, writes_code;
} Exporter;

// Ends with NULL.
extern const Exporter *const exporters[];

const Exporter *exporter_find(const char *name, Error *error);

// The selected winners, sorted by device. Fails when there is none.
bool export_winners(const ExportRequest *request, Winners *winners, Error *error);
// Says which of them were checked with a wider tolerance, or are wrong on another problem.
bool export_warn_about(const ExportRequest *request, const Winners *winners, Error *error);
// The file appears whole or not at all.
bool export_bytes(const ExportRequest *request, const char *bytes, size_t count, Error *error);

// In rows.c: a row for each winner, and the cells that every table of winners shares.
bool export_rows(const ExportRequest *request, TableFormat format, Error *error);
void winner_cells(const Winner *winner, Table *table);

#endif
