#include "plan/sweep.h"

#include "store/run_folder.h"
#include "vcs/lacking.h"

void sweep_free(Sweep *sweep) {
    g_clear_pointer(&sweep->suite, suite_free);
    g_clear_pointer(&sweep->old_suite, suite_free);
    g_clear_pointer(&sweep->plan, g_ptr_array_unref);
    g_clear_pointer(&sweep->planned, g_hash_table_unref);
    g_clear_pointer(&sweep->base, run_free);
    g_clear_pointer(&sweep->base_rows, g_hash_table_unref);
    g_clear_pointer(&sweep->base_problems, g_hash_table_unref);
    g_clear_pointer(&sweep->base_plan, g_ptr_array_unref);
    g_clear_pointer(&sweep->base_planned, g_hash_table_unref);
    g_clear_pointer(&sweep->absentees, g_ptr_array_unref);
    g_clear_pointer(&sweep->unrivalled, g_hash_table_unref);
    g_ptr_array_unref(sweep->losers);
    json_object_put(sweep->roofs.traits);
    json_object_put(sweep->roofs.measured);
    g_free(sweep);
}

bool station_record(const Station *station, const Entry *entry, GError **error) {
    return journal_record(station->sweep->journal, entry, station->samples, error);
}

void *sweep_keep(const Sweep *sweep, GPtrArray *rows, void *row) {
    HOLD(sweep->lock);
    g_ptr_array_add(rows, row);
    return row;
}

const char *sweep_base_digest(const Sweep *sweep) {
    return sweep->base ? run_rows_digest(sweep->base) : "";
}

void sweep_index_base(Sweep *sweep) {
    sweep->base_rows = rows_by_case(sweep->base->results);
    sweep->base_problems = rows_by_problem(sweep->base->results);
}

const Result *sweep_old_row(const Sweep *sweep, const CaseKey *key) {
    return sweep->base_rows ? g_hash_table_lookup(sweep->base_rows, key) : NULL;
}

static double first_given(double a, double b) {
    return isnan(a) ? b : a;
}

Allowance sweep_allowance(const Sweep *sweep, const PlannedCase *planned) {
    const Settings *settings = sweep->settings;
    return (Allowance){
        .threshold_pct =
            first_given(settings->threshold_pct,
                        first_given(planned->threshold_pct, sweep->policy.threshold_pct)),
        .budget_s = first_given(settings->budget_s, sweep->policy.budget_s),
        .timeout_s = settings->timeout_s,
    };
}

bool sweep_kernel(const Sweep *sweep, const char *build, const char *launch, Kernel *kernel,
                  GError **error) {
    const Build *built = build_pool_wait(sweep->pool, build);
    if (built->ends_the_run)
        return fail(error, "%s", built->note);
    if (built->status == STATUS_BUILD_FAILED &&
        !check_failed_build(sweep->old_suite, build, built, error))
        return false;
    if (built->status != STATUS_BUILT)
        return fail_case(error, built->status, "%s", built->note);
    *kernel = kernel_new(built->digest, built->path, built->launch ? built->launch : launch);
    return true;
}

bool sweep_case_kernel(const Sweep *sweep, const PlannedCase *planned, Kernel *kernel,
                       GError **error) {
    if (!sweep_kernel(sweep, planned->build, planned->launch, kernel, error))
        return false;
    kernel->reader = planned->reader;
    return true;
}

bool sweep_can_alternate(const Sweep *sweep, const PlannedCase *old) {
    const PlannedCase *partner = g_hash_table_lookup(sweep->planned, old);
    if (!partner || partner->skip || !old->is_opaque || old->reader.call != partner->reader.call)
        return false;
    return old->reader.call || (sweep->settings->across && old->build == partner->build);
}

bool sweep_old_kernel(const Sweep *sweep, const Result *old, Kernel *kernel, GError **error) {
    const char *folder = sweep->run->folder;
    const PlannedCase *planned =
        sweep->base_planned ? g_hash_table_lookup(sweep->base_planned, old) : NULL;
    if (planned && sweep_can_alternate(sweep, planned))
        return sweep_case_kernel(sweep, planned, kernel, error);
    if (!old->kernel)
        return fail(error, "it is a tool or calls a shared library, which was not captured");
    return kernels_copy(sweep->base->folder, folder, old->kernel, error) &&
           kernels_get(folder, old->kernel, kernel, error);
}
