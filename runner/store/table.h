// Rows that start with a CaseKey, as CSV: suite, case, a column for each value, then their fields.
//
// A table grows by a FIELD_SINCE in model/rows.c. Tables of earlier formats then lack that column,
// and a suite's axis of the same name is headed `case.NAME`. Columns that this program does not
// know stay with their results.
#pragma once

#include "model/run.h"

typedef struct {
    const char *file;
    const Field *fields;
    size_t row_size;
    bool of_problems; // has no config columns
    bool of_results;
} Table;

extern const Table RESULTS_TABLE, BASELINE_TABLE, COMPARISON_TABLE, PROBLEMS_TABLE;

GString *table_format(const Table *table, const Run *run, GPtrArray *rows);

// Reads the table in the run's folder. A row's identity is its `case` cell: the columns of single
// values are for people, and a spreadsheet may have changed them.
bool table_read(const Table *table, const Run *run, GPtrArray *rows, GError **error);
