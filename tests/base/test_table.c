#include "tests/support/unit.h"

#include "base/memory.h"
#include "base/table.h"

#include <math.h>
#include <stdlib.h>

static void add_rows(Table *table) {
    table_text(table, "name", "größe, 1");
    table_integer(table, "count", -12);
    table_figure(table, "time", 1.23456);
    table_boolean(table, "ok", true);
    table_text(table, "undeclared", "dropped");
    table_end_row(table);
    table_text(table, "name", NULL);
    table_figure(table, "time", NAN);
    table_boolean(table, "ok", false);
    table_end_row(table);
}

static void add_figures(Table *table) {
    static const double figures[] = {0.5, 999.99, 123456.7, 2.5e32};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        table_figure(table, "time", figures[i]);
        table_end_row(table);
    }
}

static void expect_table(TableFormat format, void (*fill)(Table *), const char *expected) {
    char *written = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&written, &length);
    Table *table = table_begin(out, format);
    table_columns(table, "name count");
    table_columns(table, "count time ok");
    if (fill)
        fill(table);
    table_end(table);
    fclose(out);
    assert_string_equal(written, expected);
    free(written);
}

TEST(people_get_rounded_figures_in_straight_columns) {
    expect_table(TABLE_ALIGNED, add_rows,
                 "name      count   time  ok\n"
                 "größe, 1    -12  1.235  true\n"
                 "                        false\n");
    expect_table(TABLE_ALIGNED, add_figures,
                 "name  count       time  ok\n"
                 "                0.5000\n"
                 "                  1000\n"
                 "                123457\n"
                 "             2.500e+32\n");
}

TEST(csv_has_every_column_in_every_row) {
    expect_table(TABLE_CSV, add_rows,
                 "name,count,time,ok\n\"größe, 1\",-12,1.23456,true\n,,,false\n");
}

TEST(json_tells_null_from_absent) {
    expect_table(TABLE_JSON, add_rows,
                 "[\n  {\"name\": \"größe, 1\", \"count\": -12, \"time\": 1.23456, \"ok\": true},\n"
                 "  {\"name\": null, \"time\": null, \"ok\": false}\n]\n");
}

TEST(an_empty_table_is_still_well_formed) {
    expect_table(TABLE_JSON, NULL, "[]\n");
    expect_table(TABLE_CSV, NULL, "name,count,time,ok\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(people_get_rounded_figures_in_straight_columns),
        cmocka_unit_test(csv_has_every_column_in_every_row),
        cmocka_unit_test(json_tells_null_from_absent),
        cmocka_unit_test(an_empty_table_is_still_well_formed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
