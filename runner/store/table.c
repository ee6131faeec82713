#include "store/table.h"

#include "base/files.h"
#include "store/csv.h"

const Table RESULTS_TABLE = {"results.csv", RESULT_FIELDS, sizeof(Result), false};
const Table BASELINE_TABLE = {"results.csv", BASELINE_FIELDS, sizeof(Result), false};
const Table COMPARISON_TABLE = {"comparison.csv", COMPARISON_FIELDS, sizeof(Comparison), false};
const Table PROBLEMS_TABLE = {"problems.csv", COMPARISON_FIELDS, sizeof(Comparison), true};

// The problems' names, then the configs'.
static GPtrArray *value_columns(const Table *table, const Run *run) {
    GPtrArray *columns = g_ptr_array_new();
    for (int configs = 0; configs <= !table->of_problems; configs++) {
        const char *names = "";
        FOR_EACH (SuiteInfo, suite, run->suites)
            names = names_union(names, configs ? suite->config_names : suite->problem_names);
        g_auto(GStrv) words = g_strsplit(names, " ", -1);
        for (char **word = words; *word; word++)
            if (!g_ptr_array_find(columns, intern(*word), NULL))
                g_ptr_array_add(columns, (char *)intern(*word));
    }
    return columns;
}

GString *table_format(const Table *table, const Run *run, GPtrArray *rows) {
    GString *text = g_string_new("suite,case,");
    g_autoptr(GPtrArray) columns = value_columns(table, run);
    FOR_EACH (const char, name, columns)
        csv_append_cell(text, name);
    for (const Field *field = table->fields; field->name; field++)
        csv_append_cell(text, field->name);
    csv_end_row(text);

    FOR_EACH (CaseKey, row, rows) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_autoptr(Values) values = values_parse(row->id, NULL);
        csv_append_cell(text, row->suite);
        csv_append_cell(text, row->id);
        FOR_EACH (const char, name, columns)
            csv_append_cell(text, values_get(values, name));
        for (const Field *field = table->fields; field->name; field++)
            csv_append_cell(text, field_format(field, row, digits));
        csv_end_row(text);
    }
    return text;
}

typedef struct {
    const Table *table;
    const Run *run;
    GPtrArray *rows;
    GHashTable *seen;
    GHashTable *known; // the results that are read already, by case or by problem
    guint width;       // zero until the header has been read
    int suite_column, case_column;
    GArray *columns; // int, for each field
} Reading;

static bool read_header(Reading *reading, const CsvRow *header, GError **error) {
    reading->width = header->count;
    reading->suite_column = csv_column(header, "suite");
    reading->case_column = csv_column(header, "case");
    if (reading->suite_column < 0 || reading->case_column < 0)
        return fail(
            error,
            "the first row must be the header, with commas between 'suite', 'case' and the rest; "
            "the file was edited or saved by another program, so restore it");
    for (const Field *field = reading->table->fields; field->name; field++) {
        int column = csv_column(header, field->name);
        if (column < 0 && field->since_format <= reading->run->format)
            return fail(error, "the column '%s' is missing; the file was edited, so restore it",
                        field->name);
        g_array_append_val(reading->columns, column);
    }
    return true;
}

// Parsing an id is most of a row's cost, and the results have done it for the other tables.
static bool find_key(const Reading *reading, const SuiteInfo *suite, const char *id, CaseKey *key,
                     GError **error) {
    id = intern(id ? id : "");
    *key = (CaseKey){suite->name, id, id, intern("")};
    const CaseKey *known = g_hash_table_lookup(reading->known, key);
    if (known) {
        *key = reading->table->of_problems ? *key : *known;
        return true;
    }
    g_autoptr(Values) values = values_parse(id, error);
    if (values)
        *key = case_key_new(suite->name, values, suite->config_names);
    return values;
}

static bool read_row(const CsvRow *cells, void *context, GError **error) {
    Reading *reading = context;
    if (!reading->width)
        return read_header(reading, cells, error);
    if (cells->count != reading->width)
        return fail(error,
                    "the row has %u cells and the header %u: the file is cut short, edited or "
                    "holds a merge conflict; restore it",
                    cells->count, reading->width);
    const char *name = cells->cells[reading->suite_column],
               *id = cells->cells[reading->case_column];
    const SuiteInfo *suite = run_suite(reading->run, intern(name));
    if (!suite)
        return fail(error, "the suite '%s' is not in manifest.json", name ? name : "");
    CaseKey *row = g_malloc0(reading->table->row_size);
    g_ptr_array_add(reading->rows, row);
    if (!find_key(reading, suite, id, row, error))
        return false;
    if (!g_hash_table_add(reading->seen, row))
        return fail(error, "the case '%s' has a row already", row->id);
    const int *column = (const int *)reading->columns->data;
    for (const Field *field = reading->table->fields; field->name; field++, column++)
        if (!field_parse(field, row, *column < 0 ? NULL : cells->cells[*column], error))
            return false;
    return true;
}

bool table_read(const Table *table, const Run *run, GPtrArray *rows, GError **error) {
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(int));
    g_autoptr(GHashTable) seen = case_table_new();
    g_autoptr(GHashTable) known = table->of_problems ? problem_table_new(NULL) : case_table_new();
    FOR_EACH (Result, result, run->results)
        g_hash_table_add(known, result);
    Reading reading = {
        .known = known, .table = table, .run = run, .rows = rows, .seen = seen, .columns = columns};
    return csv_read(path_join(run->folder, table->file), read_row, &reading, error);
}
