// The Tensile client's log, with a row a solution, and its results file, with a column a solution.
#include "import/table.h"

static bool read_log_row(const TableRow *row, GError **error) {
    static const char *const USABLE[] = {"PASSED", "NO_CHECK", NULL};
    Reading *reading =
        table_reading(row, "operation problem-sizes bias-type factor-dim activation-type");
    const char *validation = table_cell(row, "validation");
    double microseconds, gflops;
    if (!table_number(row, "time-us", &microseconds, error) ||
        !table_number(row, "gflops", &gflops, error))
        return false;
    row->import->configs_are_axes = true;
    reading->config = intern(table_cell(row, "solution"));
    reading->tflops = gflops / 1000;
    reading_set_time(reading, 1000 * microseconds);
    if (validation && choice_index(USABLE, validation) < 0) {
        reading->status = g_str_equal(validation, "FAILED") ? STATUS_WRONG : STATUS_INAPPLICABLE;
        reading->note = intern_printf("Tensile's client says %s", validation);
    }
    return true;
}

static bool read_file_row(const TableRow *row, GError **error) {
    static const char *const SUMMARIES[] = {
        "TilesPerCu", "TotalGranularity", "WinnerGFlops", "WinnerTimeUS", "WinnerIdx", "WinnerName",
        NULL};
    double flops;
    if (!table_number(row, "TotalFlops", &flops, error))
        return false;
    row->import->configs_are_axes = true;
    for (guint i = (guint)csv_column(row->header, "TotalFlops") + 1; i < row->header->count; i++) {
        const char *solution = row->header->cells[i];
        double gflops;
        if (!solution || g_strv_contains(SUMMARIES, solution))
            continue;
        if (!cell_number(row->row->cells[i], solution, &gflops, error))
            return false;
        Reading *reading = table_reading(row, "SizeI SizeJ SizeK SizeL LDD LDC LDA LDB");
        reading->config = solution;
        reading->tflops = gflops > 0 ? gflops / 1000 : NAN;
        reading_set_time(reading, flops / gflops);
    }
    return true;
}

const TableFormat TENSILE_LOG_FORMAT = {
    "tensile", {"problem-sizes", "time-us", "solution"}, true, read_log_row};
const TableFormat TENSILE_FILE_FORMAT = {
    "tensile", {"GFlops", "SizeI", "TotalFlops"}, false, read_file_row};
