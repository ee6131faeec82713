#include "store/table.h"

#include "base/files.h"
#include "store/csv.h"

const Table RESULTS_TABLE = {"results.csv", RESULT_FIELDS, sizeof(Result), .of_results = true};
const Table BASELINE_TABLE = {"results.csv", BASELINE_FIELDS, sizeof(Result), .of_results = true};
const Table COMPARISON_TABLE = {"comparison.csv", COMPARISON_FIELDS, sizeof(Comparison)};
const Table PROBLEMS_TABLE = {"problems.csv", COMPARISON_FIELDS, sizeof(Comparison),
                              .of_problems = true};

// The problems' names, then the configs'.
static GPtrArray *value_columns(const Table *table, const Run *run) {
    GPtrArray *columns = g_ptr_array_new();
    for (int configs = 0; configs <= !table->of_problems; configs++) {
        const Names *names = NULL;
        FOR_EACH (SuiteInfo, suite, run->suites)
            names = names_union(names, configs ? suite->config_names : suite->problem_names);
        for (const char *const *name = names_list(names); *name; name++)
            if (!g_ptr_array_find(columns, *name, NULL))
                g_ptr_array_add(columns, (char *)*name);
    }
    return columns;
}

static const char *heading_of_value(const char *name) {
    return names_contain(fixed_column_names(), name) ? intern_printf("case.%s", name) : name;
}

static json_object *other_cells_of(const Table *table, const void *row) {
    const char *cells = table->of_results ? ((const Result *)row)->other_cells : NULL;
    return cells ? json_parse(cells) : NULL;
}

static GPtrArray *other_columns(const Table *table, GPtrArray *rows, GPtrArray *value_names) {
    GPtrArray *columns = g_ptr_array_new();
    FOR_EACH (const void, row, rows) {
        g_autoptr(json_object) cells = other_cells_of(table, row);
        if (!cells)
            continue;
        json_object_object_foreach (cells, name, cell)
            if (cell && !g_ptr_array_find(columns, intern(name), NULL) &&
                !g_ptr_array_find(value_names, intern(name), NULL))
                g_ptr_array_add(columns, (char *)intern(name));
    }
    return columns;
}

GString *table_format(const Table *table, const Run *run, GPtrArray *rows) {
    GString *text = g_string_new("suite,case,");
    g_autoptr(GPtrArray) columns = value_columns(table, run);
    g_autoptr(GPtrArray) others = other_columns(table, rows, columns);
    FOR_EACH (const char, name, columns)
        csv_append_cell(text, heading_of_value(name));
    for (const Field *field = table->fields; field->name; field++)
        csv_append_cell(text, field->name);
    FOR_EACH (const char, name, others)
        csv_append_cell(text, name);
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
        g_autoptr(json_object) cells = other_cells_of(table, row);
        FOR_EACH (const char, name, others)
            csv_append_cell(text, json_get_text(cells, name));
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
    GArray *columns;    // int, for each field
    GPtrArray *unknown; // for each column, its heading if this program does not know it, else NULL
} Reading;

static bool is_known_column(const Reading *reading, const char *heading, int column) {
    for (guint i = 0; i < reading->columns->len; i++)
        if (g_array_index(reading->columns, int, i) == column)
            return true;
    return !heading || column == reading->suite_column || column == reading->case_column ||
           g_str_has_prefix(heading, "case.") ||
           names_contain(run_value_names(reading->run), heading);
}

static const char *unknown_cells(const Reading *reading, const CsvRow *row) {
    g_autoptr(json_object) cells = NULL;
    for (guint i = 0; i < row->count; i++) {
        if (!reading->unknown->pdata[i] || !row->cells[i])
            continue;
        if (!cells)
            cells = json_object_new_object();
        json_set_text(cells, reading->unknown->pdata[i], row->cells[i]);
    }
    return cells ? intern(json_compact(cells)) : NULL;
}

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
        bool is_in_format = field->since_format <= reading->run->format;
        int column = is_in_format ? csv_column(header, field->name) : -1;
        if (column < 0 && is_in_format)
            return fail(error, "the column '%s' is missing; the file was edited, so restore it",
                        field->name);
        g_array_append_val(reading->columns, column);
    }
    for (guint i = 0; i < header->count; i++) {
        bool is_known = is_known_column(reading, header->cells[i], (int)i);
        g_ptr_array_add(reading->unknown, is_known ? NULL : (char *)intern(header->cells[i]));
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
    if (reading->table->of_results)
        ((Result *)row)->other_cells = unknown_cells(reading, cells);
    return true;
}

bool table_read(const Table *table, const Run *run, GPtrArray *rows, GError **error) {
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(int));
    g_autoptr(GHashTable) seen = case_table_new();
    g_autoptr(GHashTable) known = table->of_problems ? problem_table_new(NULL) : case_table_new();
    FOR_EACH (Result, result, run->results)
        g_hash_table_add(known, result);
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    Reading reading = {.known = known,
                       .table = table,
                       .run = run,
                       .rows = rows,
                       .seen = seen,
                       .columns = columns,
                       .unknown = unknown};
    return csv_read(path_join(run->folder, table->file), read_row, &reading, error);
}
