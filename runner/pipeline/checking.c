#include "pipeline/checking.h"

#include "judge/problem.h"
#include "judge/verdict.h"
#include "plan/case_kernels.h"
#include "plan/kept_kernels.h"

// `fault` is NULL where an earlier case has met it. Gives false.
static bool blame_reference(Checking *checking, const GError *fault, GError **error) {
    CheckMemory *memory = checking->memory;
    if (fault && !is_case_error(fault))
        return fail(error, "%s", fault->message);
    if (fault) {
        memory->failed_reference = checking->planned->reference.program;
        memory->status = (Status)fault->code;
        memory->note = intern(fault->message);
        memory->log = intern(evidence_of(fault)->log);
    }
    fail_case(error, memory->status, "the reference, not this kernel: %s", memory->note);
    case_error_set_log(*error, memory->log);
    return false;
}

static bool has_reference(const Checking *checking) {
    return checking->planned->reference.build != NULL;
}

bool checking_start(Checking *checking, SideName side, GError **error) {
    const PlannedCase *planned = checking->planned;
    const CheckMemory *memory = checking->memory;
    checking->check =
        (Check){CHECK_MATCHES, planned->tolerance, .against_kernel = !has_reference(checking)};
    if (!has_reference(checking)) {
        bool follows_first = memory->first_config && memory->first_kernel.program->signature ==
                                                         checking->kernel.program->signature;
        checking->expected = follows_first ? memory->first_kernel : checking->kernel;
        return true;
    }
    if (memory->failed_reference == planned->reference.program)
        return blame_reference(checking, NULL, error);
    g_autoptr(GError) fault = NULL;
    if (built_kernel(checking->sweep, side, planned, &planned->reference, &checking->expected,
                     &fault))
        return true;
    return blame_reference(checking, fault, error);
}

bool checking_prepare(Checking *checking, GError **error) {
    if (!has_reference(checking))
        return execute_expect(checking->slot, &checking->expected, error);
    g_autoptr(GError) fault = NULL;
    if (execute_expect(checking->slot, &checking->expected, &fault))
        return true;
    return blame_reference(checking, fault, error);
}

static bool has_other_output(const GError *error) {
    return is_case_error(error) && evidence_of(error)->has_other_output;
}

bool check_new_kernel(Checking *checking, bool twice, CheckReply *reply, GError **error) {
    CheckMemory *memory = checking->memory;
    bool is_its_own = !has_reference(checking) && checking->expected.id == checking->kernel.id;
    CheckRequest request = {checking->check, .sample_output = true, .twice = twice};
    request.check.kind = is_its_own ? CHECK_DEFINES : CHECK_MATCHES;
    if (!is_its_own && !checking_prepare(checking, error))
        return false;
    if (!execute_check(checking->slot, &checking->kernel, &request, reply, error)) {
        if (has_other_output(*error) && !has_reference(checking) && !is_its_own) {
            memory->dissenters++;
            g_prefix_error(error,
                           "there is no reference, and it differs from %s: ", memory->first_config);
        }
        return false;
    }
    if (checking->sweep->settings->tunes && is_its_own && !checking->planned->known_failure) {
        memory->first_kernel = checking->kernel;
        memory->first_config = checking->planned->key.config;
    }
    return true;
}

// Sets `*difference` to NULL if the outputs match.
static bool compare_outputs(DeviceSlot *slot, const Kernel *kernel, Check check,
                            const char **difference, GError **error) {
    CheckReply reply;
    *difference = NULL;
    if (execute_check(slot, kernel, &(CheckRequest){check}, &reply, error))
        return check_replay_is_whole(kernel, &reply, error);
    return has_other_output(*error) && take_case_error(error, difference);
}

bool check_old_kernel(Checking *checking, const Kernel *old, Check *later, const char **difference,
                      GError **error) {
    DeviceSlot *slot = checking->slot;
    *later = checking->sweep->sides_compute_the_same ? checking->check : (Check){CHECK_RUNS};
    if (!compare_outputs(slot, old, *later, difference, error))
        return false;
    if (!*difference)
        return true;
    *later = (Check){CHECK_RUNS};
    // Two kernels that both match the reference are close enough. These two may be all the same.
    Check directly = {CHECK_MATCHES, checking->check.tolerance, .against_kernel = true};
    if (has_reference(checking) && !(execute_expect(slot, &checking->kernel, error) &&
                                     compare_outputs(slot, old, directly, difference, error)))
        return false;
    if (*difference)
        *difference = intern_printf("in the old kernel's %s", *difference);
    return true;
}

bool compare_without_pair(Checking *checking, const Result *result, const char **difference,
                          GError **error) {
    const Side *side = &checking->sweep->sides[SIDE_OLD];
    *difference = NULL;
    if (!checking->sweep->sides_compute_the_same)
        return true;
    const Result *old = side_result(side, &result->key);
    if (old && old->status == STATUS_OK) {
        *difference = output_difference(old, result);
        return true;
    }
    *difference =
        difference_from_old_configs(g_hash_table_lookup(side->by_problem, result), result, &old);
    // A sample can miss a few elements, so the old config runs too, if it can.
    Kernel kernel;
    g_autoptr(GError) absence = NULL;
    if (!old || (old->kernel && old->kernel == result->kernel) ||
        !kernel_of_result(checking->sweep, SIDE_OLD, old, &kernel, &absence))
        return true;
    if (checking_prepare(checking, error) &&
        check_old_kernel(checking, &kernel, &(Check){0}, difference, error))
        return true;
    return take_case_error(error, NULL);
}
