// gfxtune report
#include "export/report/report.h"
#include "base/files.h"
#include "cli/command.h"
#include "cli/database_options.h"

static ExportRequest request;

static const Option options[] = {
    {"--output", "FILE.html", OPTION_TEXT, &request.output, "-",
     "or -o; the file to write, or - for standard output"},
    {0},
};

static bool report(const Strings *operands, Error *error) {
    (void)operands;
    if (same_file(request.output, database_path()))
        return fail(error, EXIT_USAGE, "the output would replace the database, %s", request.output);
    Query query;
    bool ok = query_from_options(&query, error);
    request.store = query.store;
    request.selection = query.selection;
    ok = ok && export_report(&request, error);
    store_close(query.store);
    return ok;
}

const Command report_command = {"report",
                                "-o FILE.html",
                                "write the results as one page that needs no network",
                                OPERANDS_NONE,
                                {options, database_options, selection_options},
                                report};
