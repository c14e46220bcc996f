// gfxtune export
#include "export/export.h"

#include "base/files.h"
#include "cli/command.h"
#include "cli/database_options.h"

static ExportRequest request;

static const Option options[] = {
    {"--format", "FORMAT", OPTION_TEXT, &output_format, "header", "docs/exports.md lists them"},
    {"--output", "PATH", OPTION_TEXT, &request.output, "-",
     "or -o; the file to write, or - for standard output"},
    {"--base", "FILE", OPTION_TEXT, &request.base, NULL, "a vendor's table to update"},
    {0},
};

static bool export_selection(const Strings *operands, Error *error) {
    (void)operands;
    const Exporter *exporter = exporter_find(output_format, error);
    if (!exporter)
        return false;
    if (request.base && !exporter->updates_base)
        return fail(error, EXIT_USAGE, "--base is for the vendors' formats, not %s",
                    exporter->name);
    if (same_file(request.output, database_path()))
        return fail(error, EXIT_USAGE, "the output would replace the database, %s", request.output);
    Query query;
    bool ok = query_from_options(&query, error);
    request.store = query.store;
    request.selection = query.selection;
    ok = ok && exporter->write(&request, error);
    store_close(query.store);
    return ok;
}

const Command export_command = {"export",
                                "--format F -o PATH",
                                "write the winners as a lookup header or a table",
                                OPERANDS_NONE,
                                {options, database_options, selection_options},
                                export_selection};
