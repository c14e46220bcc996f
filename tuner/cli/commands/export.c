// gfxtune export
#include "base/files.h"
#include "cli/command.h"
#include "cli/database_options.h"
#include "cli/limit_options.h"
#include "export/survey/survey.h"

#include <ctype.h>
#include <string.h>

static ExportRequest request;
static const char *given_prefix;

static const Option options[] = {
    {"--format", "FORMAT", OPTION_TEXT, &output_format, "header",
     "header, bundle, torch, csv, json, tunableop, rocblas, hipblaslt, aiter, miopen, vllm or "
     "sglang"},
    {"--output", "PATH", OPTION_TEXT, &request.output, "-",
     "or -o; the file, or a folder for bundle, torch, vllm and sglang; - is standard output"},
    {"--prefix", "NAME", OPTION_TEXT, &given_prefix, NULL,
     "of every name in a header or a bundle, or of a package, in place of gfxtune"},
    {"--base", "FILE", OPTION_LIST, &request.bases, NULL,
     "a vendor's table to update; may be repeated"},
    {0},
};

static bool read_prefix(Error *error) {
    static char prefix[49];
    const char *given = given_prefix ? given_prefix : "gfxtune";
    bool is_name = isalpha((unsigned char)given[0]) && strlen(given) < sizeof prefix;
    for (const char *at = given; *at; at++)
        is_name &= isalnum((unsigned char)*at) || *at == '_';
    if (!is_name)
        return fail(error, EXIT_USAGE,
                    "--prefix must be up to %zu letters, digits and underscores, starting with a "
                    "letter",
                    sizeof prefix - 1);
    request.prefix = prefix;
    copy_string(prefix, strlen(given) + !ends_with(given, "_"), given);
    return true;
}

static bool check_options(const Exporter *exporter, Error *error) {
    if (request.bases.count && !exporter->updates_base)
        return fail(error, EXIT_USAGE, "--base is for the vendors' formats, not %s",
                    exporter->name);
    if (given_prefix && !exporter->writes_code)
        return fail(error, EXIT_USAGE, "--prefix is for a header, a bundle or a package, not %s",
                    exporter->name);
    if (limits_are_set(&request.limits) && !exporter->obeys_limits)
        return fail(
            error, EXIT_USAGE,
            "--max-kernels and --max-workspace are for header, bundle, torch, csv and json, not %s",
            exporter->name);
    return !same_file(request.output, database_path()) ||
           fail(error, EXIT_USAGE, "the output would replace the database, %s", request.output);
}

static bool export_selection(const Strings *operands, Error *error) {
    (void)operands;
    const Exporter *exporter = exporter_find(output_format, error);
    if (!exporter || !limits_from_options(&request.limits, error) || !read_prefix(error) ||
        !check_options(exporter, error))
        return false;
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
                                "write the winners as a lookup header, a bundle or a table",
                                OPERANDS_NONE,
                                {options, limit_options, database_options, selection_options},
                                export_selection};
