#include "cli/command.h"

const char *output_format;

const Option table_options[] = {
    {"--format", "table|csv|json", OPTION_CHOICE, &output_format, "table", "of the output"},
    {0},
};

Table *output_table(const char *columns) {
    TableFormat format = equal(output_format, "csv") ? TABLE_CSV : TABLE_ALIGNED;
    Table *table = table_begin(stdout, equal(output_format, "json") ? TABLE_JSON : format);
    table_columns(table, columns);
    return table;
}

char *problem_from_operands(const Strings *operands, Problem *problem, Error *error) {
    Text words = {0};
    for (size_t i = 0; i < operands->count; i++)
        text_printf(&words, "%s ", operands->items[i]);
    bool ok = problem_parse(problem, text_string(&words), error);
    text_free(&words);
    return ok ? problem_text(problem) : NULL;
}
