#include "worker/later_checks.h"

// After a timing, a kernel is checked twice, and then more while that is cheap: a race may spoil
// only some launches. Cheap is a share of the timing, or of the budget.
enum { LEAST_LATER_CHECKS = 2, MOST_LATER_CHECKS = 24 };
static const double LATER_CHECKS_SHARE = 0.1, LATER_CHECKS_BUDGET_SHARE = 0.01;

static bool check_repeatedly(Checker *checker, const Instance *instance, const Check *check,
                             int least_checks, double spare_s, GError **error) {
    double until_s = seconds_now() + spare_s;
    for (int done = 0; done < MOST_LATER_CHECKS; done++) {
        if (done >= least_checks && seconds_now() >= until_s)
            break;
        if (!checker_run(checker, instance, check, done + 1, error))
            return false;
    }
    return true;
}

// Results that a workspace keeps from launch to launch are right only while the inputs stay.
static bool check_workspaces(Checker *checker, const Instance *instance, const Check *check,
                             GError **error) {
    const Program *program = instance->program;
    bool can_keep = false;
    for (guint i = 0; i < program->buffer_count; i++)
        can_keep |= program->buffers[i].role == ROLE_WORKSPACE &&
                    !buffer_needs_restoring(&program->buffers[i]);
    // A library may keep what it has made of its inputs, such as packed weights.
    if (!can_keep || program->kind == PROGRAM_OF_LIBRARY)
        return true;
    bool holds = checker_launch_on_other_inputs(checker, instance, error) &&
                 checker_run(checker, instance, check, 1, error);
    g_prefix_error(error, "after a launch on other inputs: ");
    return holds;
}

bool check_after_timing(Checker *checker, Guards *guards, const Group *group, const Check *checks,
                        const StopRule *rule, double timing_s, GError **error) {
    const Program *widest = group_widest_program(group);
    if (!guards_inspect(guards, widest, error) || !guards_inspect_expected(guards, widest, error))
        return false;
    bool is_very_slow = timing_s > rule->limit_s / 2;
    int least_checks = rule->is_glance || is_very_slow ? 1 : LEAST_LATER_CHECKS;
    double spare_s =
        fmax(LATER_CHECKS_SHARE * timing_s, LATER_CHECKS_BUDGET_SHARE * rule->budget_s);
    FOR_EACH (const Instance, instance, group->instances) {
        const Check *check = &checks[instance_index];
        if (check->kind == CHECK_RUNS)
            continue;
        // The new kernel is the last. The old one passed all this when it was new.
        bool is_in_question = instance_index + 1 == group->instances->len && !rule->is_glance;
        if (!check_repeatedly(checker, instance, check, least_checks, is_in_question ? spare_s : 0,
                              error))
            return false;
        if (is_in_question && !check_workspaces(checker, instance, check, error))
            return false;
    }
    return true;
}
