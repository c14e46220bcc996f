// gfxtune problems
#include "base/quote.h"
#include "cli/command.h"
#include "cli/workload_options.h"

#include <inttypes.h>

static const Option options[] = {
    {"--format", "table|csv|json|yaml", OPTION_CHOICE, &output_format, "table",
     "of the output; the YAML is a sweep"},
    {0},
};

static bool has_names(const Workloads *workloads) {
    for (size_t i = 0; i < workloads->problem_count; i++)
        if (workloads->problems[i]->name)
            return true;
    return false;
}

static bool print_table(const Workloads *workloads, Error *error) {
    bool for_people = equal(output_format, "table");
    Table *table = output_table(for_people ? "problem count" : "op problem count");
    for (size_t i = 0; !for_people && op_at(i); i++)
        op_columns(op_at(i), table);
    if (has_names(workloads))
        table_columns(table, "name");
    if (!for_people)
        newer_field_columns(table);
    bool ok = true;
    for (size_t i = 0; ok && i < workloads->problem_count; i++) {
        Problem problem;
        ok = for_people || problem_parse(&problem, workloads->problems[i]->text, error);
        if (ok) {
            table_text(table, "problem", workloads->problems[i]->text);
            table_integer(table, "count", workloads->problems[i]->count);
            table_text(table, "name", workloads->problems[i]->name);
            if (!for_people)
                problem_cells(&problem, table);
            table_end_row(table);
        }
    }
    table_end(table);
    return ok;
}

static void add_text(Text *line, const char *key, const char *value) {
    if (value[0]) {
        text_printf(line, ", %s: ", key);
        quote_json(line, value);
    }
}

static bool print_sweep_entry(const WorkloadRecord *record, Error *error) {
    Problem problem;
    if (!problem_parse(&problem, record->problem->text, error))
        return false;
    Text line = {0};
    text_printf(&line, "  - {op: %s", problem.op->name);
    add_text(&line, "name", record->name);
    for (int i = 0; i < problem.op->field_count; i++) {
        if (problem_is_default(&problem, i))
            continue;
        const char *quote = field_needs_quotes(&problem.op->fields[i]) ? "\"" : "";
        text_printf(&line, ", %s: %s", problem.op->fields[i].name, quote);
        problem_field_text(&problem, i, &line);
        text_add(&line, quote);
    }
    if (record->count != 1)
        text_printf(&line, ", count: %" PRId64, record->count);
    add_text(&line, "origin", record->origin);
    printf("%s}\n", line.data);
    text_free(&line);
    return true;
}

static bool print_sweep(const Workloads *workloads, Error *error) {
    const char *name = workloads->records[0]->workload;
    if (equal(name, workloads->records[workloads->record_count - 1]->workload)) {
        Text quoted = {0};
        quote_json(&quoted, name);
        printf("name: %s\n", quoted.data);
        text_free(&quoted);
    }
    puts("problems:");
    for (size_t i = 0; i < workloads->record_count; i++)
        if (!print_sweep_entry(workloads->records[i], error))
            return false;
    return true;
}

static bool list_problems(const Strings *operands, Error *error) {
    Workloads workloads = {0};
    bool ok = workloads_from_operands(&workloads, operands, error) &&
              (equal(output_format, "yaml") ? print_sweep(&workloads, error)
                                            : print_table(&workloads, error));
    workloads_free(&workloads);
    return ok;
}

const Command problems_command = {"problems",
                                  "FILE...",
                                  "list the distinct problems in the files",
                                  OPERANDS_REQUIRED,
                                  {options, workload_options},
                                  list_problems};
