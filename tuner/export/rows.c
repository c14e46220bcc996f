// CSV and JSON: a row for each device and problem, with a column for each field.
#include "export/survey/survey.h"

#include <stdlib.h>

void winner_cells(const Winner *winner, Table *table) {
    table_text(table, "arch", winner->arch);
    table_integer(table, "cu_count", winner->cu_count);
    table_text(table, "device_name", winner->device_name);
    table_text(table, "problem", winner->problem);
    table_text(table, "provider", winner->provider);
    table_text(table, "instance", winner->instance);
    table_figure(table, "time_us", winner->time_us);
    table_figure(table, "tflops", winner->tflops);
    table_figure(table, "gbps", winner->gbps);
    table_figure(table, "default_time_us", winner->default_time_us);
    table_figure(table, "speedup", winner->speedup);
    table_integer(table, "workspace_bytes", winner->workspace_bytes);
    table_text(table, "run_id", winner->run_id);
}

static void add_row(Table *table, const Winner *winner, const Problem *problem) {
    winner_cells(winner, table);
    problem_cells(problem, table);
    table_end_row(table);
}

static bool add_winners(const ExportRequest *request, Table *table, Error *error) {
    Winners winners = {0};
    bool ok = export_winners(request, &winners, error);
    for (size_t i = 0; ok && i < winners.count; i++) {
        Problem problem;
        ok = problem_parse(&problem, winners.items[i].problem, error);
        if (ok)
            add_row(table, &winners.items[i], &problem);
    }
    winners_free(&winners);
    return ok;
}

static bool add_limited_winners(const ExportRequest *request, Table *table, Error *error) {
    Surveys surveys = {0};
    bool ok = surveys_make(&surveys, request, NULL, error);
    for (size_t i = 0; ok && i < surveys.count; i++)
        FOR_EACH_TUNED (tuned, &surveys.items[i])
            if (tuned->best)
                add_row(table, &tuned->winner, &tuned->problem);
    surveys_free(&surveys);
    return ok;
}

static bool write_rows(const ExportRequest *request, FILE *out, TableFormat format, Error *error) {
    Table *table = table_begin(out, format);
    table_columns(table,
                  "arch cu_count device_name op problem provider instance time_us tflops gbps "
                  "default_time_us speedup workspace_bytes run_id");
    for (size_t i = 0; op_at(i); i++)
        op_columns(op_at(i), table);
    newer_field_columns(table);
    bool ok = limits_are_set(&request->limits) ? add_limited_winners(request, table, error)
                                               : add_winners(request, table, error);
    table_end(table);
    return ok;
}

bool export_rows(const ExportRequest *request, TableFormat format, Error *error) {
    char *bytes = NULL;
    size_t count = 0;
    FILE *memory = open_memstream(&bytes, &count);
    if (!memory)
        return fail(error, EXIT_MACHINE, "out of host memory");
    bool ok = write_rows(request, memory, format, error);
    if (fclose(memory) != 0)
        ok = fail(error, EXIT_MACHINE, "out of host memory");
    ok = ok && export_bytes(request, bytes, count, error);
    free(bytes);
    return ok;
}
