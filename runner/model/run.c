#include "model/run.h"

static const char *const JOB_NAMES[] = {"time", "check", "build", "baseline", NULL};
static const char *const VERSUS_NAMES[] = {"",      "baseline",   "revision", "axis",
                                           "saved", "parameters", NULL};

const Field ENVIRONMENT_FIELDS[] = {
    FIELD(Environment, id, TEXT),
    FIELD(Environment, kind, TEXT),
    FIELD(Environment, model, TEXT),
    FIELD(Environment, arch, TEXT),
    FIELD(Environment, unit, TEXT),
    FIELD(Environment, driver, TEXT),
    FIELD(Environment, runtime, TEXT),
    FIELD(Environment, compiler, TEXT),
    FIELD(Environment, timing_mode, TEXT),
    FIELD(Environment, compute_units, INTEGER),
    {0},
};

const Field SUITE_FIELDS[] = {
    FIELD(SuiteInfo, name, TEXT),
    FIELD(SuiteInfo, file, TEXT),
    FIELD(SuiteInfo, commit, TEXT),
    FIELD(SuiteInfo, toolchain_commit, TEXT),
    FIELD(SuiteInfo, problem_names, NAMES),
    FIELD(SuiteInfo, config_names, NAMES),
    FIELD(SuiteInfo, was, TEXT),
    FIELD(SuiteInfo, base, TEXT),
    FIELD(SuiteInfo, base_date, TEXT),
    FIELD(SuiteInfo, software, TEXT),
    FIELD(SuiteInfo, base_software, TEXT),
    FIELD(SuiteInfo, parameters, TEXT),
    FIELD(SuiteInfo, base_parameters, TEXT),
    FIELD(SuiteInfo, borrowed, TEXT),
    FIELD(SuiteInfo, on_both_sides, FLAG),
    FIELD(SuiteInfo, first_baseline, FLAG),
    {0},
};

const Field RUN_FIELDS[] = {
    CHOICE(Run, job, JOB_NAMES),
    CHOICE(Run, versus, VERSUS_NAMES),
    FIELD(Run, created, TEXT),
    FIELD(Run, command, TEXT),
    FIELD(Run, filter, TEXT),
    FIELD(Run, shapes, TEXT),
    FIELD(Run, baselines, TEXT),
    FIELD(Run, imported, TEXT),
    CHOICE(Run, level, LEVEL_NAMES),
    FIELD(Run, complete, FLAG),
    FIELD(Run, accepted, FLAG),
    FIELD(Run, tunes, FLAG),
    FIELD(Run, share_pct, NUMBER),
    FIELD(Run, planned_cases, INTEGER),
    FIELD(Run, shard, INTEGER),
    FIELD(Run, shard_count, INTEGER),
    FIELD(Run, made_of, TEXT),
    FIELD(Run, whole, TEXT),
    FIELD(Run, sources, TEXT),
    FIELD(Run, lost_shards, TEXT),
    FIELD(Run, timing_s, NUMBER),
    FIELD(Run, timer_overhead_ns, NUMBER),
    FIELD(Run, timer_resolution_ns, NUMBER),
    FIELD(Run, total_s, NUMBER),
    FIELD(Run, startup_s, NUMBER),
    {0},
};

Run *run_new(const char *folder) {
    Run *run = g_new0(Run, 1);
    fields_clear(RUN_FIELDS, run);
    run->folder = intern(folder);
    run->format = FORMAT_VERSION;
    run->created = timestamp_now();
    run->level = LEVEL_FULL;
    run->suites = g_ptr_array_new_with_free_func(g_free);
    run->environments = g_ptr_array_new_with_free_func(g_free);
    run->results = g_ptr_array_new_with_free_func(g_free);
    run->comparisons = g_ptr_array_new_with_free_func(g_free);
    run->problems = g_ptr_array_new_with_free_func(g_free);
    return run;
}

void run_free(Run *run) {
    g_ptr_array_unref(run->suites);
    g_ptr_array_unref(run->environments);
    g_ptr_array_unref(run->results);
    g_ptr_array_unref(run->comparisons);
    g_ptr_array_unref(run->problems);
    g_free(run);
}

SuiteInfo *run_suite(const Run *run, const char *name) {
    FOR_EACH (SuiteInfo, suite, run->suites)
        if (suite->name == name)
            return suite;
    return NULL;
}

SuiteInfo *run_add_suite(Run *run, const SuiteInfo *suite) {
    SuiteInfo *kept = run_suite(run, suite->name);
    if (!kept) {
        kept = g_memdup2(suite, sizeof *suite);
        g_ptr_array_add(run->suites, kept);
    }
    kept->problem_names = names_union(kept->problem_names, suite->problem_names);
    kept->config_names = names_union(kept->config_names, suite->config_names);
    return kept;
}

const Names *run_value_names(const Run *run) {
    const Names *names = NULL;
    FOR_EACH (SuiteInfo, suite, run->suites)
        names = names_union(names, names_union(suite->problem_names, suite->config_names));
    return names;
}

const Environment *run_environment(const Run *run, const char *id) {
    FOR_EACH (Environment, environment, run->environments)
        if (environment->id == id)
            return environment;
    return NULL;
}

const char *run_add_environment(Run *run, const Environment *environment) {
    Environment copy = *environment;
    if (!copy.id) {
        g_autoptr(json_object) json = fields_to_json(ENVIRONMENT_FIELDS, &copy);
        // The letter keeps a spreadsheet from reading the digest as a number.
        copy.id = intern_printf("env-%.8s", digest_text(json_compact(json)));
    }
    if (!run_environment(run, copy.id))
        g_ptr_array_add(run->environments, g_memdup2(&copy, sizeof copy));
    return copy.id;
}

GHashTable *rows_by_case(GPtrArray *rows) {
    GHashTable *table = case_table_new();
    FOR_EACH (CaseKey, row, rows)
        g_hash_table_add(table, row);
    return table;
}

GHashTable *rows_by_problem(GPtrArray *rows) {
    GHashTable *table = problem_table_new((GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (CaseKey, row, rows) {
        GPtrArray *group = g_hash_table_lookup(table, row);
        if (!group) {
            group = g_ptr_array_new();
            g_hash_table_insert(table, row, group);
        }
        g_ptr_array_add(group, row);
    }
    return table;
}

GPtrArray *rows_in_problems(GPtrArray *rows) {
    g_autoptr(GHashTable) table = rows_by_problem(rows);
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (CaseKey, row, rows) {
        GPtrArray *group = g_hash_table_lookup(table, row);
        if (group->pdata[0] == row)
            g_ptr_array_add(groups, g_ptr_array_ref(group));
    }
    return groups;
}

GPtrArray *first_row_of_each_problem(GPtrArray *rows, GPtrArray *more_rows) {
    g_autoptr(GHashTable) listed = problem_table_new(NULL);
    GPtrArray *firsts = g_ptr_array_new(), *lists[] = {rows, more_rows};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        FOR_EACH (CaseKey, row, lists[i])
            if (g_hash_table_add(listed, row))
                g_ptr_array_add(firsts, row);
    return firsts;
}

static void add_copies(GPtrArray *rows, GPtrArray *others, size_t size) {
    FOR_EACH (void, row, others)
        g_ptr_array_add(rows, g_memdup2(row, size));
}

void run_absorb(Run *run, const Run *other) {
    FOR_EACH (SuiteInfo, suite, other->suites)
        run_add_suite(run, suite);
    FOR_EACH (Environment, environment, other->environments)
        run_add_environment(run, environment);
    add_copies(run->results, other->results, sizeof(Result));
    add_copies(run->comparisons, other->comparisons, sizeof(Comparison));
    add_copies(run->problems, other->problems, sizeof(Comparison));
}

const Names *suite_config_names_since(const SuiteInfo *old, const SuiteInfo *suite) {
    const Names *names = suite->config_names;
    for (const char *const *name = names_list(old->config_names); *name; name++)
        if (!names_contain(suite->problem_names, *name))
            names = names_with(names, *name);
    return names;
}

CaseKey suite_adopt_key(const SuiteInfo *suite, const Names *config_names, const CaseKey *old) {
    g_autoptr(Values) values = values_parse(old->id, NULL);
    g_autoptr(Values) was = suite->was ? values_parse(suite->was, NULL) : NULL;
    for (guint i = 0; was && i < was->len; i++)
        if (!values_get(values, values_at(was, i)->name))
            values_set(values, values_at(was, i)->name, values_at(was, i)->text);
    return case_key_new(suite->name, values, config_names);
}

void run_adopt_names(Run *old, const SuiteInfo *suite) {
    SuiteInfo *old_suite = run_suite(old, suite->name);
    const Names *config_names = old_suite ? suite_config_names_since(old_suite, suite) : NULL;
    if (!old_suite || (config_names == old_suite->config_names && !suite->was))
        return;
    old_suite->config_names = config_names;
    old_suite->problem_names = names_union(old_suite->problem_names, suite->problem_names);

    // A row that already has the added value wins over an older one that gets it here.
    g_autoptr(GHashTable) taken = rows_by_case(old->results);
    g_autoptr(GPtrArray) before = g_steal_pointer(&old->results);
    old->results = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (Result, row, before) {
        CaseKey key = row->key.suite == suite->name
                          ? suite_adopt_key(suite, config_names, &row->key)
                          : row->key;
        if (key.id == row->key.id || !g_hash_table_contains(taken, &key)) {
            Result *renamed = g_memdup2(row, sizeof *row);
            renamed->key = key;
            g_ptr_array_add(old->results, renamed);
            g_hash_table_add(taken, renamed);
        }
    }
}

bool suite_name_is_valid(const char *name) {
    return name && *name && *name != '.' && strlen(name) <= 100 &&
           !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-")];
}

const char *run_oldest_date(const Run *run) {
    const char *oldest = NULL;
    FOR_EACH (Result, row, run->results)
        if (row->accepted && (!oldest || strcmp(row->accepted, oldest) < 0))
            oldest = row->accepted;
    return oldest ? oldest : run->created;
}

const Environment *run_first_environment(const Run *run) {
    return run->environments->len ? run->environments->pdata[0] : NULL;
}
