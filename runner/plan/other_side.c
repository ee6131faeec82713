#include "plan/other_side.h"

#include "plan/scope.h"
#include "store/baseline.h"
#include "suite/external_code.h"
#include "vcs/trees.h"

static bool take_baseline(Session *session, Sweep *sweep, GError **error) {
    SuiteInfo *info = &sweep->suite->info;
    sweep->base = baseline_load(session->settings->baselines, info, session->device.model, error);
    if (!sweep->base)
        return false;
    if (sweep->base->results->len) {
        info->base = sweep->base->folder;
        info->base_date = run_oldest_date(sweep->base);
    }
    sweep_index_base(sweep);
    return find_absentees(sweep, session->filter, error);
}

// Named as the new suite names its cases, and only then filtered.
static GPtrArray *plan_of_old_suite(Session *session, Suite *old, const SuiteInfo *now,
                                    GError **error) {
    g_autoptr(GPtrArray) whole =
        plan_new(old, session->settings->level, now->was ? NULL : session->filter, error);
    if (!whole)
        return NULL;
    GPtrArray *plan = g_ptr_array_new_with_free_func(g_free);
    const Names *config_names = suite_config_names_since(&old->info, now);
    FOR_EACH (PlannedCase, planned, whole) {
        planned->key = suite_adopt_key(now, config_names, &planned->key);
        if (filter_matches_key(session->filter, &planned->key))
            g_ptr_array_add(plan, g_memdup2(planned, sizeof *planned));
    }
    return plan;
}

// The pool checks what builds read.
static bool check_external_files(const Suite *old, GPtrArray *plan, GError **error) {
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    FOR_EACH (const PlannedCase, planned, plan) {
        g_autoptr(GPtrArray) files = external_files(planned);
        FOR_EACH (const char, file, files)
            if (g_hash_table_add(checked, (char *)file) &&
                !old_tree_check_file(old->old_tree, file, error))
                return false;
    }
    return true;
}

static bool take_revision(Session *session, Sweep *sweep, const char *file, GError **error) {
    const Settings *settings = session->settings;
    SuiteInfo *info = &sweep->suite->info;
    g_autoptr(Suite) old =
        open_suite_at(file, settings->against, &session->device, settings, error);
    if (*error)
        return false;
    sweep->base_plan = old ? plan_of_old_suite(session, old, info, error) : g_ptr_array_new();
    if (!old)
        info->base = intern_printf("%s, which has no %s", settings->against, file);
    else if (g_str_has_prefix(old->info.commit, settings->against))
        info->base = intern(settings->against);
    else
        info->base = intern_printf("%s (%.10s)", settings->against, old->info.commit);
    if (old) {
        info->on_both_sides = true;
        SuiteInfo *listed = run_add_suite(session->run, info);
        listed->problem_names = names_union(listed->problem_names, old->info.problem_names);
        listed->config_names = suite_config_names_since(&old->info, info);
    }
    sweep->old_suite = g_steal_pointer(&old);
    return sweep->base_plan && check_external_files(sweep->old_suite, sweep->base_plan, error);
}

bool take_other_side(Session *session, Sweep *sweep, const char *file, GError **error) {
    sweep->base_computes_the_same = true;
    if (session->run->versus == VERSUS_AXIS) {
        if (!across_split(sweep, session->settings->across, &session->across, error))
            return false;
        sweep->suite->info.on_both_sides = true;
        sweep->suite->info.base = intern_printf(
            "%s=%s", session->across.name, *session->across.from ? session->across.from : "\"\"");
    }
    sweep->planned = rows_by_case(sweep->plan);
    if (session->run->versus == VERSUS_REVISION)
        return take_revision(session, sweep, file, error);
    bool wants_baseline = session->run->versus == VERSUS_BASELINE ||
                          (session->settings->job == JOB_CHECK && !session->settings->no_baseline);
    return !wants_baseline || take_baseline(session, sweep, error);
}
