// gfxtune lookup
#include "cli/command.h"
#include "cli/database_options.h"
#include "export/export.h"

#include <stdlib.h>

static void print_answer(const Winners *winners) {
    bool for_people = equal(output_format, "table");
    if (for_people && winners->count == 0)
        return;
    Table *table = output_table("instance exact time_us provider tflops gbps workspace_bytes");
    if (!for_people)
        table_columns(table, "problem arch cu_count device_name default_time_us speedup run_id");
    for (size_t i = 0; i < winners->count; i++) {
        winner_cells(&winners->items[i], table);
        table_boolean(table, "exact", true);
        table_end_row(table);
    }
    table_end(table);
}

static bool lookup(const Strings *operands, Error *error) {
    Problem problem;
    char *text = problem_from_operands(operands, &problem, error);
    Query query = {0};
    Winners winners = {0};
    bool ok = text && query_from_options(&query, error) && query_require_one_device(&query, error);
    query.selection.problem = text;
    ok = ok && store_winners(query.store, &query.selection, &winners, error);
    if (ok)
        print_answer(&winners);
    ok = ok && (winners.count ||
                fail(error, EXIT_FOUND, "no match: %s has no winner for %s in this selection",
                     database_path(), text));
    winners_free(&winners);
    store_close(query.store);
    free(text);
    return ok;
}

const Command lookup_command = {"lookup",
                                "PROBLEM",
                                "the best solution, as the header would answer",
                                OPERANDS_REQUIRED,
                                {database_options, selection_options, table_options},
                                lookup};
