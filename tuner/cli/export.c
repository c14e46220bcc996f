// gfxtune export
#include "export/export.h"

#include "base/files.h"
#include "cli/command.h"

#include <stdlib.h>

// The file appears whole or not at all, so it is put together in memory.
static bool write_to_path(const Exporter *exporter, const Winners *winners, const char *path, Error *error) {
    char *bytes = NULL;
    size_t count = 0;
    FILE *memory = open_memstream(&bytes, &count);
    if (!memory)
        return fail(error, EXIT_MACHINE, "out of host memory");
    bool ok = exporter->write(winners, memory, error);
    if (fclose(memory) != 0)
        ok = fail(error, EXIT_MACHINE, "out of host memory");
    ok = ok && write_file(path, bytes, count, true, error);
    free(bytes);
    return ok;
}

static bool export_winners(const Options *options, Error *error) {
    const Exporter *exporter = exporter_find(options->format, error);
    if (!exporter)
        return false;
    if (same_file(options->output, database_path(options)))
        return fail(error, EXIT_USAGE, "the output would replace the database, %s", options->output);
    Query query;
    Winners winners = {0};
    bool ok = query_from_options(&query, options, error) &&
              store_winners(query.store, &query.selection, &winners, error) &&
              (winners.count || fail(error, EXIT_FOUND, "nothing was written: %s has no winner in this selection", database_path(options))) &&
              (equal(options->output, "-") ? exporter->write(&winners, stdout, error)
                                           : write_to_path(exporter, &winners, options->output, error));
    winners_free(&winners);
    store_close(query.store);
    return ok;
}

const Command export_command = {"export", "--format F -o PATH", "write the winners as a lookup header or a table", OPERANDS_NONE, FOR_EXPORT, export_winners};
