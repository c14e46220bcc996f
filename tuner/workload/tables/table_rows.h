// A row of a table, whose pairs are its columns and the cells that are not empty.
#ifndef GFXTUNE_WORKLOAD_TABLES_TABLE_ROWS_H
#define GFXTUNE_WORKLOAD_TABLES_TABLE_ROWS_H

#include "workload/record.h"

// The spellings of a column.
#define TYPE_COLUMN "dtype type data_type precision a_type input_type in_dtype"
#define OUTPUT_TYPE_COLUMN "out out_dtype out_type output_type c_type"
#define BATCH_COLUMN "batch b batch_count batch_size"
#define COUNT_COLUMN "count counts call_count calls"

// Whether a table with this name or column is one of AITER's, or holds BLAS's column-major calls.
bool is_aiter_file_name(const char *path);
bool is_aiter_column(const char *name);
bool is_blas_column(const char *name);

void aiter_read_row(Record *record);
void blas_read_row(Record *record);
// Columns are our own fields.
void plain_read_row(Record *record);

#endif
