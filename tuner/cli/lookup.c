// gfxtune lookup
#include "cli/command.h"
#include "export/export.h"

#include <stdlib.h>

static bool require_one_device(const Query *query, Error *error) {
    Strings devices = {0};
    bool ok = store_devices(query->store, &query->selection, &devices, error);
    if (ok && devices.count > 1) {
        ok = fail(error, EXIT_USAGE, "%zu devices match; choose one:", devices.count);
        for (size_t i = 0; i < devices.count; i++)
            error_append(error, "\n  %s", devices.items[i]);
    }
    strings_free(&devices);
    return ok;
}

static void print_answer(const Options *options, const Winners *winners) {
    bool for_people = equal(options->format, "table");
    if (for_people && winners->count == 0)
        return;
    Table *table = table_from_options(options, "instance exact time_us provider tflops gbps workspace_bytes");
    if (!for_people)
        table_columns(table, "problem arch cu_count device_name default_time_us speedup run_id");
    for (size_t i = 0; i < winners->count; i++) {
        winner_cells(&winners->items[i], table);
        table_boolean(table, "exact", true);
        table_end_row(table);
    }
    table_end(table);
}

static bool lookup(const Options *options, Error *error) {
    Problem problem;
    char *text = problem_from_operands(options, &problem, error);
    Query query = {0};
    Winners winners = {0};
    bool ok = text && query_from_options(&query, options, error) && require_one_device(&query, error);
    query.selection.problem = text;
    ok = ok && store_winners(query.store, &query.selection, &winners, error);
    if (ok)
        print_answer(options, &winners);
    ok = ok && (winners.count || fail(error, EXIT_FOUND, "no match: %s has no winner for %s in this selection", database_path(options), text));
    winners_free(&winners);
    store_close(query.store);
    free(text);
    return ok;
}

const Command lookup_command = {"lookup", "PROBLEM", "the best solution, as the header would answer", OPERANDS_REQUIRED, FOR_LOOKUP, lookup};
