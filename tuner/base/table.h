// Rows of named cells, written as an aligned table, as CSV or as a JSON array of objects.
#ifndef GFXTUNE_BASE_TABLE_H
#define GFXTUNE_BASE_TABLE_H

#include "base/text.h"

#include <stdint.h>
#include <stdio.h>

typedef enum { TABLE_ALIGNED, TABLE_CSV, TABLE_JSON } TableFormat;

typedef struct Table Table;

Table *table_begin(FILE *out, TableFormat format);
// Declares columns, separated by spaces, before the first row. Known ones are passed over.
void table_columns(Table *table, const char *names);

// A cell of a column that was not declared is dropped. One that is not set is absent from JSON;
// NULL and NaN are null there.
void table_text(Table *table, const char *column, const char *value);
void table_integer(Table *table, const char *column, int64_t value);
void table_boolean(Table *table, const char *column, bool value);
void table_real(Table *table, const char *column, double value);
// A measured figure: rounded for people in an aligned table, whole elsewhere.
void table_figure(Table *table, const char *column, double value);
void table_end_row(Table *table);

// Writes what is left and frees the table.
void table_end(Table *table);
void table_discard(Table *table);

#endif
