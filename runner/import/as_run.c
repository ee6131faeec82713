// Readings become a run: each gets an identity that no other case shares.
#include "import/import.h"

// One number a case, or repetitions within one process, says nothing of the noise between runs.
static const double GPU_THRESHOLD_PCT = 5, CPU_THRESHOLD_PCT = 10;
static const char CONFIG_NAME[] = "perfConfig";

static CaseKey key_of(const Import *import, const Reading *reading, const Values *values) {
    return case_key_new(reading->suite ? reading->suite : intern(import->tool), values,
                        names_parse(CONFIG_NAME));
}

// The problems that the file has with several configs. Elsewhere a changed config is the same case.
static GHashTable *swept_problems(const Import *import, GPtrArray *readings) {
    GHashTable *swept = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) first = g_hash_table_new(NULL, NULL);
    FOR_EACH (Reading, reading, readings) {
        if (!reading->config)
            continue;
        char *id = (char *)key_of(import, reading, reading->values).id;
        const char *other = g_hash_table_lookup(first, id);
        if (import->configs_are_axes || (other && other != reading->config))
            g_hash_table_add(swept, id);
        g_hash_table_insert(first, id, (char *)reading->config);
    }
    return swept;
}

static void declare_names(Run *run, const char *suite, const Values *values) {
    SuiteInfo *info = run_suite(run, suite);
    info = info ? info : run_add_suite(run, &(SuiteInfo){.name = suite, .file = run->folder});
    for (guint i = 0; i < values->len; i++) {
        const char *name = values_at(values, i)->name;
        const Names **names =
            g_str_equal(name, CONFIG_NAME) ? &info->config_names : &info->problem_names;
        if (!names_contain(*names, name) && !g_str_equal(name, "case"))
            *names = names_with(*names, name);
    }
}

typedef struct {
    CaseKey key;
    Result *result;
    GArray *times;
    guint occurrences;
} Group;

static void group_free(void *group) {
    g_array_unref(((Group *)group)->times);
    g_free(group);
}

static void add_reading(Group *group, const Reading *reading) {
    Result *result = group->result;
    result->resolved_config = reading->config;
    result->tflops = reading->tflops;
    if (reading->status != STATUS_OK) {
        result->status = reading->status;
        result->note = reading->note;
    } else {
        g_array_append_val(group->times, reading->ns);
    }
}

static Run *empty_run(const Import *import, const Reading *first) {
    Run *run = run_new(import->path);
    run->imported = intern(import->tool);
    run->complete = true;
    run->level = LEVEL_FULL;
    run->created = first->date ? first->date : run->created;
    run_add_environment(
        run, &(Environment){.kind = intern(import->is_cpu ? "cpu" : "gpu"),
                            .model = intern(import->model ? import->model : "unknown device"),
                            .timing_mode = intern("the tool's own")});
    return run;
}

Run *import_as_run(const Import *import, GPtrArray *readings) {
    Run *run = empty_run(import, readings->pdata[0]);
    g_autoptr(GHashTable) swept = swept_problems(import, readings);
    g_autoptr(GHashTable) by_case = case_table_new();
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free);
    FOR_EACH (Reading, reading, readings) {
        g_autoptr(Values) values = g_array_copy(reading->values);
        CaseKey key = key_of(import, reading, values);
        if (reading->config && g_hash_table_contains(swept, key.id)) {
            values_set(values, intern(CONFIG_NAME), reading->config);
            key = key_of(import, reading, values);
        }
        Group *group = g_hash_table_lookup(by_case, &key);
        // Rows that the file does not tell apart, such as convolutions that differ in groups.
        if (group && !import->repeats) {
            values_set(values, intern("occurrence"), intern_printf("%u", ++group->occurrences));
            key = key_of(import, reading, values);
            group = NULL;
        }
        if (!group) {
            declare_names(run, key.suite, values);
            group = g_memdup2(
                &(Group){key, result_new(&key), g_array_new(false, false, sizeof(double)), 1},
                sizeof(Group));
            g_ptr_array_add(groups, group);
            g_hash_table_add(by_case, group);
        }
        add_reading(group, reading);
    }
    FOR_EACH (Group, group, groups) {
        double *ns = (double *)group->times->data;
        int count = (int)group->times->len;
        double median = count && group->result->status == STATUS_OK ? median_of(ns, count) : NAN;
        group->result->time = (Timing){median, median, median, count};
        group->result->threshold_pct = import->is_cpu ? CPU_THRESHOLD_PCT : GPU_THRESHOLD_PCT;
        group->result->level = LEVEL_FULL;
        group->result->environment = run_first_environment(run)->id;
        g_ptr_array_add(run->results, group->result);
    }
    FOR_EACH (SuiteInfo, suite, run->suites)
        suite->commit = ((Reading *)readings->pdata[0])->commit;
    case_rows_sort(run->results);
    return run;
}
