#include "plan/old_side.h"

#include "base/text.h"
#include "plan/across.h"
#include "plan/scope.h"
#include "store/baseline.h"
#include "suite/external_code.h"
#include "vcs/trees.h"

static bool open_baseline(Sweep *sweep, const Filter *filter, GError **error) {
    Side *side = &sweep->sides[SIDE_OLD];
    SuiteInfo *info = &sweep->suite->info;
    side->origin = ORIGIN_BASELINE;
    side->run = baseline_load(sweep->settings->baselines, info, sweep->device->model, error);
    if (!side->run)
        return false;
    if (side->run->results->len) {
        info->base = side->run->folder;
        info->base_date = run_oldest_date(side->run);
    }
    if (run_suite(side->run, info->name))
        side->software = run_suite(side->run, info->name)->software;
    g_ptr_array_extend(side->results, side->run->results, NULL, NULL);
    side_index(side);
    return find_absentees(sweep, filter, error);
}

// Named as the new suite names its cases, and only then filtered.
static bool plan_old_suite(Sweep *sweep, const Filter *filter, GError **error) {
    Side *side = &sweep->sides[SIDE_OLD];
    const SuiteInfo *now = &sweep->suite->info;
    g_autoptr(GPtrArray) whole =
        plan_new(side->suite, sweep->settings->level, now->was ? NULL : filter, error);
    if (!whole)
        return false;
    GPtrArray *cases = g_ptr_array_new_with_free_func(g_free);
    const Names *config_names = suite_config_names_since(&side->suite->info, now);
    FOR_EACH (PlannedCase, planned, whole) {
        planned->key = suite_adopt_key(now, config_names, &planned->key);
        if (filter_matches_key(filter, &planned->key))
            g_ptr_array_add(cases, g_memdup2(planned, sizeof *planned));
    }
    side_set_cases(side, cases);
    return true;
}

// The pool checks what builds read, and the pipeline what kernels load.
static bool check_external_files(const Side *side, GError **error) {
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    FOR_EACH (const PlannedCase, planned, side->cases) {
        g_autoptr(GPtrArray) files = external_files(planned);
        FOR_EACH (const char, file, files)
            if (g_hash_table_add(checked, (char *)file) &&
                !old_tree_check_file(side->suite->old_tree, file, error))
                return false;
    }
    return true;
}

static bool open_revision(Sweep *sweep, const char *file, const Settings *settings,
                          const Filter *filter, GError **error) {
    Side *side = &sweep->sides[SIDE_OLD];
    SuiteInfo *info = &sweep->suite->info;
    side->origin = ORIGIN_REVISION;
    side->suite = open_suite_at(file, settings->against, sweep->device, settings, error);
    if (!side->suite)
        return false;
    const char *commit = side->suite->info.commit;
    info->base = g_str_has_prefix(commit, settings->against)
                     ? intern(settings->against)
                     : intern_printf("%s (%.10s)", settings->against, commit);
    info->borrowed = side->suite->info.borrowed;
    return plan_old_suite(sweep, filter, error) && check_external_files(side, error);
}

// The suite's `prepare` step runs again only if it differs.
static bool open_with_parameters(Sweep *sweep, const char *file, const Settings *settings,
                                 const Filter *filter, GError **error) {
    Side *side = &sweep->sides[SIDE_OLD];
    side->origin = ORIGIN_PARAMETERS;
    side->suite = suite_load(file, sweep->device,
                             (SuiteInputs){settings->parameters, settings->shapes}, error);
    if (side->suite && !json_object_equal(side->suite->prepare, sweep->suite->prepare)) {
        suite_free(side->suite);
        sweep->has_second_prepare = true;
        side->suite = open_suite(file, sweep->device, settings, error);
    }
    return side->suite && plan_old_suite(sweep, filter, error);
}

// The last NAME=VALUE with the same name, or NULL.
static const char *setting_like(const char *const *settings, const char *setting) {
    const char *found = NULL;
    for (; settings && *settings; settings++)
        if (intern_until(*settings, "=") == intern_until(setting, "="))
            found = *settings;
    return found;
}

// How a side sets the parameters that --against-set names, such as "blas=/opt/blas".
static const char *describe_parameters(const Settings *settings, const char *const *own) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *const *each = settings->against_parameters; *each; each++) {
        const char *setting = setting_like(own, *each);
        g_string_append(text, text->len ? ", " : "");
        g_string_append(text, setting ? setting
                                      : intern_printf("the default %s", intern_until(*each, "=")));
    }
    return intern(text_printable(text->str));
}

static bool open_other_suite(Sweep *sweep, const char *file, const Filter *filter, GError **error) {
    const Settings *asked = sweep->settings;
    SuiteInfo *info = &sweep->suite->info;
    // Of two settings of one parameter, a suite gets the later.
    g_autoptr(GStrvBuilder) both = g_strv_builder_new();
    g_strv_builder_addv(both, (const char **)asked->parameters);
    if (asked->against_parameters)
        g_strv_builder_addv(both, (const char **)asked->against_parameters);
    g_auto(GStrv) parameters = g_strv_builder_end(both);
    Settings settings = *asked;
    settings.parameters = (const char *const *)parameters;
    if (asked->against && !open_revision(sweep, file, &settings, filter, error))
        return false;
    if (!asked->against && !open_with_parameters(sweep, file, &settings, filter, error))
        return false;
    // A change may add a suite together with its kernels, and then nothing of it can be compared.
    const Suite *old = sweep->sides[SIDE_OLD].suite;
    info->on_both_sides =
        !old->info.borrowed || old->old_tree.suite_home || asked->against_parameters;
    if (asked->against_parameters) {
        info->parameters = describe_parameters(asked, asked->parameters);
        info->base_parameters = describe_parameters(asked, asked->against_parameters);
        info->base = intern_printf("%s with %s", asked->against ? info->base : "the same suite",
                                   info->base_parameters);
    }
    return true;
}

static bool open_axis(Sweep *sweep, GError **error) {
    sweep->sides[SIDE_OLD].origin = ORIGIN_AXIS;
    sweep->suite->info.on_both_sides = true;
    sweep->suite->info.base = across_split(sweep, sweep->settings->across, error);
    return sweep->suite->info.base != NULL;
}

bool open_old_side(Sweep *sweep, const char *file, const Filter *filter, GError **error) {
    switch (sweep->run->versus) {
    case VERSUS_BASELINE:
        return open_baseline(sweep, filter, error);
    case VERSUS_REVISION:
    case VERSUS_PARAMETERS:
        return open_other_suite(sweep, file, filter, error);
    case VERSUS_AXIS:
        return open_axis(sweep, error);
    default:
        // A check has no verdicts, but holds outputs against the baseline's.
        if (sweep->settings->job == JOB_CHECK && !sweep->settings->no_baseline)
            return open_baseline(sweep, filter, error);
        return true;
    }
}
