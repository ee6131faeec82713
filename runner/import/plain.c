// A CSV with `case` and a time, and perhaps `suite`, `status`, `date` and `commit`.
#include "base/text.h"
#include "import/table.h"

// From the first time column that has a cell.
static bool read_time(const TableRow *row, double *ns, GError **error) {
    *ns = NAN;
    for (const char *const *unit = (const char *const[]){"ns", "us", "ms", "s", NULL}; *unit;
         unit++) {
        char column[8];
        g_snprintf(column, sizeof column, "time_%s", *unit);
        const char *cell = table_cell(row, column);
        if (!cell)
            continue;
        bool valid = cell_number(cell, column, ns, error);
        *ns *= nanoseconds_per(*unit);
        return valid && (!(*ns <= 0 || isinf(*ns)) ||
                         fail(error, "%s is %s; a time must be positive and finite", column, cell));
    }
    return true;
}

static bool is_column_name(const char *name) {
    static _Thread_local const Names *fixed;
    fixed = fixed ? fixed : fixed_column_names();
    return !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.")] &&
           !names_contain(fixed, name);
}

static bool read_row(const TableRow *row, GError **error) {
    const char *name = table_cell(row, "case"), *date = table_cell(row, "date"),
               *note = table_cell(row, "note");
    double ns;
    if (!name)
        return fail(error, "the row has no case");
    if (!read_time(row, &ns, error))
        return false;
    row->import->repeats = true;
    Reading *reading = import_add(row->import);
    g_autoptr(Values) values = values_parse(name, NULL);
    for (guint i = 0; values && i < values->len; i++)
        if (!is_column_name(values_at(values, i)->name))
            g_clear_pointer(&values, g_array_unref);
    if (values)
        g_array_append_vals(reading->values, values->data, values->len);
    else
        values_set(reading->values, intern("case"), intern(name));
    reading_set_time(reading, ns);
    int status = choice_index(STATUS_NAMES, table_cell(row, "status"));
    if (status > STATUS_OK) {
        reading->status = (Status)status;
        reading->note = intern(note ? note : "the file says so");
    }
    reading->suite = intern(table_cell(row, "suite"));
    reading->commit = intern(table_cell(row, "commit"));
    // Rows of one night follow each other, and reading a date is slow.
    GPtrArray *readings = row->import->readings;
    const char *last =
        readings->len > 1 ? ((Reading *)readings->pdata[readings->len - 2])->date : NULL;
    bool is_same =
        date && last &&
        (g_str_equal(date, last) || (strlen(date) == 10 && g_str_has_prefix(last, date) &&
                                     g_str_has_suffix(last, "T00:00:00Z")));
    reading->date = is_same ? last : timestamp_from(date);
    if (reading->suite && !suite_name_is_valid(reading->suite))
        return fail(error, "a suite's name has letters, digits, '_', '-' and '.' only");
    return reading->date || !date ||
           fail(error, "the date '%s' is not of the form 2027-01-31 or 2027-01-31T03:00:00Z",
                text_printable(date));
}

const TableFormat PLAIN_FORMAT = {
    "results", {"case", "time_ns|time_us|time_ms|time_s"}, false, read_row};
