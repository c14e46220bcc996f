// gfxtune instances
#include "base/progress.h"
#include "cli/command.h"
#include "cli/search_options.h"

#include <stdlib.h>

static const char *arch;

static const Option options[] = {
    {"--arch", "ARCH", OPTION_TEXT, &arch, NULL,
     "a typical device of this arch, such as gfx942 or sm_90"},
    {0},
};

static void print_instances(const Candidates *candidates, bool has_problem) {
    Table *table = output_table(has_problem ? "provider instance applies workspace_bytes reason"
                                            : "provider instance");
    FOR_EACH_CANDIDATE (candidate, candidates) {
        if (!candidate->wanted)
            continue;
        table_text(table, "provider", candidate->provider->name);
        table_text(table, "instance", candidate->instance.name);
        table_boolean(table, "applies", candidate->status == STATUS_OK);
        table_integer(table, "workspace_bytes", candidate->instance.workspace_bytes);
        table_text(table, "reason", candidate->detail);
        table_end_row(table);
    }
    table_end(table);
}

static bool list_instances(const Strings *operands, Error *error) {
    Problem problem;
    char *text = operands->count ? problem_from_operands(operands, &problem, error) : NULL;
    if (operands->count && !text)
        return false;
    // A vendor's library lists its solutions only on a device, and only for a problem.
    WorkerRole role = text && !arch ? WORKER_RUNS : WORKER_LISTS;
    Search search;
    Candidates candidates = {0};
    bool ok = search_from_options(&search, arch, role, error) &&
              search_list(&search, text, &candidates, error);
    if (ok)
        print_instances(&candidates, text != NULL);
    char *cause = ok ? search_explain_emptiness(&search, &candidates) : NULL;
    if (cause)
        note("gfxtune: %s", cause);
    free(cause);
    candidates_free(&candidates);
    search_close(&search);
    free(text);
    return ok;
}

const Command instances_command = {"instances",
                                   "[PROBLEM]",
                                   "list the instances, and why one does not apply",
                                   OPERANDS_OPTIONAL,
                                   {options, device_options, instance_options, table_options},
                                   list_instances};
