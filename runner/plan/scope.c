#include "plan/scope.h"

#include "judge/verdict.h"

// What the suite declares, at any level and outside the filter too, for the problems in question.
typedef struct {
    const SuiteInfo *suite;
    Level level;
    GHashTable *cases;            // ids
    GHashTable *cases_of_problem; // from problem to the number of its cases at each level
} Declared;

static void declare(const WalkedCase *walked, void *context) {
    Declared *declared = context;
    if (walked->skip)
        return;
    CaseKey key =
        case_key_new(declared->suite->name, walked->values, declared->suite->config_names);
    g_hash_table_add(declared->cases, (char *)key.id);
    if (!g_hash_table_contains(declared->cases_of_problem, key.problem))
        g_hash_table_insert(declared->cases_of_problem, (char *)key.problem,
                            g_new0(guint, LEVEL_COUNT));
    ((guint *)g_hash_table_lookup(declared->cases_of_problem, key.problem))[declared->level]++;
}

static bool walk_levels(Sweep *sweep, GPtrArray *rows, Declared *declared, GError **error) {
    g_autoptr(GHashTable) problems = g_hash_table_new(NULL, NULL);
    FOR_EACH (Result, row, rows)
        g_hash_table_add(problems, (char *)row->key.problem);
    // A plan on the other side has the run's own scope, so nothing in it is merely left out.
    for (declared->level = 0;
         rows->len && !side_is_built(&sweep->sides[SIDE_OLD]) && declared->level < LEVEL_COUNT;
         declared->level++)
        if (!suite_walk(sweep->suite,
                        &(Walk){.level = declared->level,
                                .problems = problems,
                                .visit = declare,
                                .context = declared},
                        error))
            return false;
    return true;
}

bool find_absentees(Sweep *sweep, const Filter *filter, GError **error) {
    g_autoptr(GPtrArray) unplanned = g_ptr_array_new();
    g_autoptr(GHashTable) listed = rows_by_problem(sweep->sides[SIDE_NEW].chosen);
    g_autoptr(GHashTable) chosen = rows_by_case(sweep->sides[SIDE_NEW].chosen);
    bool is_built = side_is_built(&sweep->sides[SIDE_OLD]);
    FOR_EACH (Result, old, sweep->sides[SIDE_OLD].results) {
        if (sweep->settings->shapes && !g_hash_table_contains(listed, old))
            continue;
        const PlannedCase *planned = g_hash_table_lookup(chosen, old);
        if (old->status != STATUS_SKIPPED && (!planned || planned->skip) &&
            (is_built || filter_matches_key(filter, &old->key)))
            g_ptr_array_add(unplanned, old);
    }
    g_autoptr(GHashTable) cases = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) problems = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!walk_levels(sweep, unplanned, &(Declared){&sweep->suite->info, 0, cases, problems}, error))
        return false;

    FOR_EACH (Result, old, unplanned) {
        const PlannedCase *planned = g_hash_table_lookup(chosen, old);
        const guint *sizes = g_hash_table_lookup(problems, old->key.problem);
        if (!planned && g_hash_table_contains(cases, old->key.id))
            continue;
        Comparison *comparison = comparison_new(&old->key);
        judge_absent(comparison, old, planned ? planned->skip : NULL, sizes != NULL, is_built);
        g_ptr_array_add(sweep->absentees, comparison);
        // A config that a wider level dropped may have its successor there, outside this run.
        Level level = sweep->settings->level;
        if (sizes && old->level > level && sizes[old->level] > sizes[level])
            g_hash_table_add(sweep->succeeded_elsewhere, old);
    }
    return true;
}
