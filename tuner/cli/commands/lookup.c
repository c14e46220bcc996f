// gfxtune lookup
#include "cli/command.h"
#include "cli/database_options.h"
#include "cli/limit_options.h"
#include "export/chooser/variant.h"
#include "export/survey/signature.h"

#include <math.h>
#include <stdlib.h>

static bool takes_nearest;

static const Option options[] = {
    {"--nearest-cus", NULL, OPTION_SWITCH, &takes_nearest, NULL,
     "if no device has --cus units, use the nearest of its arch"},
    {0},
};

typedef struct {
    ExportRequest request;
    Problem problem;
    char *text;
    int64_t own_cu_count; // when the selected device's is another; else 0
    bool answered;
} LookupRequest;

static Table *answer_table(void) {
    Table *table = output_table("instance exact time_us provider tflops gbps workspace_bytes");
    if (!equal(output_format, "table"))
        table_columns(table, "problem arch cu_count device_name default_time_us speedup run_id");
    return table;
}

static void answer(LookupRequest *lookup, const Winner *winner, bool exact) {
    Table *table = answer_table();
    winner_cells(winner, table);
    table_boolean(table, "exact", exact);
    table_end_row(table);
    table_end(table);
    lookup->answered = true;
}

static void answer_unseen(LookupRequest *lookup, const Variant *variant) {
    Device device = variant->survey->device;
    if (lookup->own_cu_count)
        device.cu_count = (int)lookup->own_cu_count;
    gfxtune_choice choice =
        variant_choose(variant, &lookup->problem, &device, lookup->request.limits.most_workspace);
    if (choice.candidate < 0)
        return;
    const StoredInstance *instance = &variant_kernel(variant, choice.candidate)->stored;
    double time_us = choice.time_us > 0 ? choice.time_us : NAN;
    Winner winner = {.arch = device.arch,
                     .device_name = device.name,
                     .cu_count = variant->survey->device.cu_count,
                     .problem = lookup->text,
                     .provider = instance->provider,
                     .instance = instance->name,
                     .workspace_bytes = choice.workspace_bytes,
                     .time_us = time_us,
                     .tflops = problem_flops(&lookup->problem) / time_us / 1e6,
                     .gbps = problem_bytes(&lookup->problem) / time_us / 1e3,
                     .default_time_us = NAN,
                     .speedup = NAN};
    answer(lookup, &winner, false);
}

static void answer_from(LookupRequest *lookup, Survey *survey) {
    for (size_t i = 0; i < survey->problem_count; i++) {
        const Tuned *tuned = &survey->problems[i];
        if (tuned->best && !lookup->own_cu_count && equal(tuned->winner.problem, lookup->text)) {
            answer(lookup, &tuned->winner, true);
            return;
        }
    }
    Variants variants = {0};
    variants_make(&variants, survey, &lookup->request.limits);
    for (size_t i = 0; i < variants.count; i++) {
        const Tuned *first = variants.items[i].problems[0];
        if (first->problem.op != lookup->problem.op ||
            first->signature != problem_signature(&lookup->problem))
            continue;
        // The spares for gaps are slow to find, and come after every other candidate.
        answer_unseen(lookup, &variants.items[i]);
        if (!lookup->answered) {
            variants_fill_gaps(&variants, survey, lookup->request.limits.most_workspace);
            answer_unseen(lookup, &variants.items[i]);
        }
    }
    variants_free(&variants);
}

// With no limit, a tuned problem takes one seek.
static bool find_answer(LookupRequest *lookup, Error *error) {
    const ExportRequest *request = &lookup->request;
    Selection selection = request->selection;
    selection.problem = lookup->text;
    Winners winners = {0};
    Surveys surveys = {0};
    bool ok = limits_are_set(&request->limits) || lookup->own_cu_count ||
              store_winners(request->store, &selection, &winners, error);
    if (winners.count)
        answer(lookup, &winners.items[0], true);
    else
        ok = ok && surveys_make(&surveys, request, &lookup->problem, error);
    if (ok && surveys.count)
        answer_from(lookup, &surveys.items[0]);
    surveys_free(&surveys);
    winners_free(&winners);
    return ok;
}

// Of two counts that are equally near, the header takes the lower, which comes first.
static bool select_nearest(LookupRequest *lookup, Query *query, Error *error) {
    Selection any = query->selection;
    int64_t wanted = any.cu_count, *nearest = &query->selection.cu_count;
    if (!wanted || !any.arch)
        return fail(error, EXIT_USAGE, "--nearest-cus needs --arch and --cus");
    any.cu_count = 0;
    Winners winners = {0};
    bool ok = store_winners(query->store, &any, &winners, error);
    for (size_t i = 0; i < winners.count; i++)
        if (i == 0 || llabs(winners.items[i].cu_count - wanted) < llabs(*nearest - wanted))
            *nearest = winners.items[i].cu_count;
    lookup->own_cu_count = *nearest == wanted ? 0 : wanted;
    winners_free(&winners);
    return ok;
}

static bool look_up(const Strings *operands, Error *error) {
    LookupRequest lookup = {0};
    Query query = {0};
    lookup.text = problem_from_operands(operands, &lookup.problem, error);
    bool ok = lookup.text && limits_from_options(&lookup.request.limits, error) &&
              query_open(&query, STORE_LOOK_UP, error) &&
              (!takes_nearest || select_nearest(&lookup, &query, error)) &&
              query_require_one_device(&query, error);
    lookup.request.store = query.store;
    lookup.request.selection = query.selection;
    ok = ok && find_answer(&lookup, error);
    if (ok && !lookup.answered) {
        if (!equal(output_format, "table"))
            table_end(answer_table());
        ok = fail(error, EXIT_FOUND,
                  "no match: in this selection of %s, no instance that was tuned for the same "
                  "types, layout and epilogue can run %s",
                  database_path(), lookup.text);
    }
    store_close(query.store);
    free(lookup.text);
    return ok;
}

const Command lookup_command = {
    "lookup",
    "PROBLEM",
    "the best solution, as the header would answer",
    OPERANDS_REQUIRED,
    {database_options, selection_options, options, limit_options, table_options},
    look_up};
