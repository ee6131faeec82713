#include "pipeline/checking.h"

#include "judge/problem.h"
#include "model/output_sample.h"
#include "pipeline/duel.h"

static bool blame_reference(Checking *checking, GError *fault, const char *log, GError **error) {
    CheckMemory *memory = checking->memory;
    if (fault && fault->domain != CASE_ERROR)
        return fail(error, "%s", fault->message);
    if (fault) {
        memory->failed_reference = checking->planned->reference_launch;
        memory->status = (Status)fault->code;
        memory->note = intern(fault->message);
        memory->log = intern(log);
    }
    checking->log = memory->log;
    return fail_case(error, memory->status, "the reference, not this kernel: %s", memory->note);
}

bool checking_start(Checking *checking, const Station *station, const PlannedCase *planned,
                    const Kernel *kernel, CheckMemory *memory, GError **error) {
    const Sweep *sweep = station->sweep;
    Check check = {CHECK_MATCHES, planned->tolerance, .against_kernel = !planned->reference_build};
    *checking = (Checking){station, planned, memory, *kernel, *kernel, check};
    if (!planned->reference_build) {
        if (memory->first_config && memory->first_kernel.signature == kernel->signature)
            checking->expected = memory->first_kernel;
        return true;
    }
    if (memory->failed_reference == planned->reference_launch)
        return blame_reference(checking, NULL, NULL, error);
    g_autoptr(GError) fault = NULL;
    return sweep_kernel(sweep, planned->reference_build, planned->reference_launch,
                        &checking->expected, &fault) ||
           blame_reference(checking, fault,
                           build_pool_wait(sweep->pool, planned->reference_build)->log, error);
}

bool checking_prepare(Checking *checking, GError **error) {
    Rig *rig = checking->station->rig;
    if (!checking->planned->reference_build)
        return rig_expect(rig, &checking->expected, error);
    g_autoptr(GError) fault = NULL;
    return rig_expect(rig, &checking->expected, &fault) ||
           blame_reference(checking, fault, rig_log(rig), error);
}

bool check_new_kernel(Checking *checking, bool twice, Result *result, GError **error) {
    CheckMemory *memory = checking->memory;
    bool has_reference = checking->planned->reference_build;
    bool is_its_own = !has_reference && checking->expected.id == checking->kernel.id;
    CheckRequest request = {checking->check, .sample_output = true, .twice = twice};
    request.check.kind = is_its_own ? CHECK_DEFINES : CHECK_MATCHES;
    CheckReply reply;
    if (!is_its_own && !checking_prepare(checking, error))
        return false;
    if (!rig_check(checking->station->rig, &checking->kernel, &request, &reply, error)) {
        if (reply.has_other_output && !has_reference && !is_its_own) {
            memory->dissenters++;
            g_prefix_error(error,
                           "there is no reference, and it differs from %s: ", memory->first_config);
        }
        return false;
    }
    result->output_sample = reply.output_sample;
    if (reply.kernel_name)
        result->resolved_config = reply.kernel_name;
    if (checking->station->sweep->settings->tunes && is_its_own && !result->known_failure) {
        memory->first_kernel = checking->kernel;
        memory->first_config = result->key.config;
    }
    return true;
}

// Sets `*difference` to NULL if the outputs match.
static bool compare_outputs(Rig *rig, const Kernel *kernel, Check check, const char **difference,
                            GError **error) {
    CheckReply reply;
    *difference = NULL;
    return rig_check(rig, kernel, &(CheckRequest){check}, &reply, error) ||
           (reply.has_other_output && take_case_error(error, difference));
}

bool check_old_kernel(Checking *checking, const Kernel *old, Check *later, const char **difference,
                      GError **error) {
    Rig *rig = checking->station->rig;
    *later =
        checking->station->sweep->base_computes_the_same ? checking->check : (Check){CHECK_RUNS};
    if (!compare_outputs(rig, old, *later, difference, error))
        return false;
    if (!*difference)
        return true;
    *later = (Check){CHECK_RUNS};
    // Two kernels that both match the reference are close enough. These two may be all the same.
    Check directly = {CHECK_MATCHES, checking->check.tolerance, .against_kernel = true};
    if (checking->planned->reference_build &&
        !(rig_expect(rig, &checking->kernel, error) &&
          compare_outputs(rig, old, directly, difference, error)))
        return false;
    if (*difference)
        *difference = intern_printf("in the old kernel's %s", *difference);
    return true;
}

bool compare_without_pair(Checking *checking, const Result *result, const char **difference,
                          GError **error) {
    const Sweep *sweep = checking->station->sweep;
    *difference = NULL;
    if (!sweep->base_computes_the_same)
        return true;
    const Result *old = sweep_old_row(sweep, &result->key);
    if (old && old->status == STATUS_OK) {
        if (old->buffers == result->buffers)
            *difference = output_sample_difference(old->output_sample, result->output_sample);
        return true;
    }
    *difference = difference_from_old_configs(g_hash_table_lookup(sweep->base_problems, result),
                                              result, &old);
    // A sample can miss a few elements, so the old config runs too, if it can.
    Kernel kernel;
    Check later;
    const char *fault;
    if (!old || old->kernel == result->kernel || !sweep_old_kernel(sweep, old, &kernel, NULL))
        return true;
    return (checking_prepare(checking, error) &&
            check_old_kernel(checking, &kernel, &later, difference, error)) ||
           take_case_error(error, &fault);
}
