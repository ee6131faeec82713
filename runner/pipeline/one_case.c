#include "pipeline/one_case.h"

#include "base/files.h"
#include "pipeline/pairing.h"
#include "plan/case_kernels.h"
#include "plan/digest.h"
#include "plan/kept_kernels.h"
#include "plan/linking.h"
#include "plan/side_files.h"
#include "plan/software.h"
#include "store/evidence.h"
#include "vcs/borrowing.h"
#include "vcs/lacking.h"

typedef struct {
    Sweep *sweep;
    DeviceSlot *slot;
    CaseOrder order;
    Result *result;
    const Build *build;
    Checking checking;
    Pairing pairing;
    const char *output_difference;
    const char **new_files; // for the journal
} Case;

static bool is_compared(const Case *self) {
    return self->order.work == WORK_CASE && self->sweep->sides[SIDE_OLD].origin != ORIGIN_NONE;
}

// The most of any launch.
static void record_resources(Result *result, const Build *build, const Program *program) {
    for (guint i = 0; build->resources && i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        const Resources *used = g_hash_table_lookup(build->resources, step->entry);
        if (used) {
            result->registers = fmax(result->registers, used->registers);
            result->spill_bytes = fmax(result->spill_bytes, used->spill_bytes);
            result->shared_bytes =
                fmax(result->shared_bytes, used->shared_bytes + step->shape.shared_bytes);
        }
    }
}

static bool obtain_kernel(Case *self, GError **error) {
    const PlannedCase *planned = self->order.planned;
    Kernel *kernel = &self->checking.kernel;
    self->build = build_pool_wait(self->sweep->pool, planned->kernel.build);
    if (!built_kernel(self->sweep, self->order.side, planned, &planned->kernel, kernel, error))
        return false;
    self->result->buffers = kernel->program->signature;
    record_resources(self->result, self->build, kernel->program);
    self->pairing.kernels[SIDE_NEW].kernel = *kernel;
    self->pairing.kernels[SIDE_NEW].side = self->order.side;
    return keep_kernel(self->sweep, self->build, kernel, NULL, &self->result->kernel, error) &&
           checking_start(&self->checking, self->order.side, error);
}

// The side's first case speaks for it.
static void note_software(const Case *self, const CheckReply *reply) {
    Side *side = &self->sweep->sides[self->order.side];
    if (g_atomic_pointer_get(&side->software))
        return;
    g_autoptr(GArray) libraries = libraries_loaded(&self->checking.kernel, reply);
    g_atomic_pointer_set(&side->software,
                         software_of_case(self->sweep, self->order.planned, reply, libraries));
}

static bool check_files(const Case *self, const CheckReply *reply, GError **error) {
    const Side *side = &self->sweep->sides[self->order.side];
    if (!are_files_checked(self->sweep, side->name))
        return true;
    g_autoptr(GPtrArray) files = files_of_case(self->sweep, self->order.planned, reply);
    *self->new_files = files_new_to_side(self->sweep, side->name, files);
    if (!check_case_files(self->sweep, side->name, files, error) ||
        !check_tool_files(self->sweep, side->name, self->slot, &self->checking.kernel, error))
        return false;
    // Other parameters make the sides differ anyway, and what an unwatched build read is not known.
    bool may_be_new_code = side->origin == ORIGIN_REVISION &&
                           !self->sweep->settings->against_parameters &&
                           (self->build->files || !self->build->path);
    const char *reason = may_be_new_code ? why_code_is_new(side->suite, files) : NULL;
    return !reason || fail_case(error, STATUS_SKIPPED, "%s", reason);
}

static bool check_alone(Case *self, GError **error) {
    const Kernel *kernel = &self->checking.kernel;
    CheckReply reply;
    if (!check_new_kernel(&self->checking, self->order.job == JOB_CHECK, &reply, error) ||
        !check_files(self, &reply, error))
        return false;
    if (self->sweep->settings->against_parameters &&
        !check_linking(self->build, kernel, &reply, error))
        return false;
    self->result->output_sample = reply.output_sample;
    if (reply.kernel_name)
        self->result->resolved_config = reply.kernel_name;
    self->pairing.kernels[SIDE_NEW].check = self->checking.check;
    note_software(self, &reply);
    return !kernel->process ||
           keep_kernel(self->sweep, self->build, kernel, &reply, &self->result->kernel, error);
}

// Each kernel runs alone before any pair does, so that a fault is blamed on the right one.
static bool check_against_old(Case *self, GError **error) {
    Pairing *pairing = &self->pairing;
    TimedKernel *old = &pairing->kernels[SIDE_OLD];
    if (!pairing_choose_method(pairing, error))
        return false;
    if (pairing->method == METHOD_PAIRED &&
        !check_old_kernel(&self->checking, &old->kernel, &old->check, &self->output_difference,
                          error) &&
        !pairing_fall_back(pairing, error))
        return false;
    if (pairing->method != METHOD_PAIRED &&
        !compare_without_pair(&self->checking, self->result, &self->output_difference, error))
        return false;
    // A check has no verdicts, so the status must say it.
    if (self->order.job == JOB_CHECK && self->output_difference)
        return fail_case(error, STATUS_WRONG, "it does not give the old kernel's output: %s",
                         self->output_difference);
    return true;
}

// A pair may fail only on a later launch. If the old kernel does so by itself, this takes the error
// and falls back to its stored time.
static bool blame_old_kernel(Case *self, StopRule rule, GError **error) {
    const TimedKernel *old = &self->pairing.kernels[SIDE_OLD];
    if (self->pairing.method != METHOD_PAIRED || !is_case_error(*error))
        return false;
    g_autoptr(GError) fault = NULL;
    if (old->check.kind == CHECK_MATCHES && !checking_prepare(&self->checking, &fault))
        return false;
    rule.precision = 0;
    if (time_alone(self->slot, old, STAGE_BLAME, rule, &(Timing){0}, &fault))
        return false;
    g_clear_error(error);
    g_propagate_error(error, g_steal_pointer(&fault));
    return pairing_fall_back(&self->pairing, error);
}

static bool time_case(Case *self, GError **error) {
    Pairing *pairing = &self->pairing;
    const PlannedCase *planned = self->order.planned;
    Allowance allowance = sweep_allowance(self->sweep, planned, &planned->kernel);
    bool is_glance =
        pairing->method == METHOD_IDENTICAL &&
        !software_change(pairing->rows[SIDE_OLD].environment, pairing->rows[SIDE_NEW].environment);
    StopRule rule = is_glance ? rule_for_glance(allowance) : rule_for_timing(allowance);
    for (bool is_timed = false; !is_timed;) {
        if (!checking_prepare(&self->checking, error))
            return false;
        is_timed = pairing_time(pairing, STAGE_FIRST, rule, error);
        if (!is_timed && !blame_old_kernel(self, rule, error))
            return false;
    }
    self->result->time = pairing->times[SIDE_NEW];
    self->result->conditions = pairing->conditions;
    self->result->resolution_ns = pairing->resolution_ns;
    roofs_rate(&self->sweep->roofs, planned, self->result);
    return self->order.side == SIDE_OLD ||
           yardstick_rate(self->sweep, self->slot, planned, &self->order.memory->yardstick,
                          self->result, error);
}

static bool build_check_and_time(Case *self, GError **error) {
    if (!obtain_kernel(self, error))
        return false;
    if (self->order.job == JOB_BUILD) {
        note_software(self, &(CheckReply){0});
        return true;
    }
    g_autoptr(DeviceHold) hold = slot_hold(self->slot, error);
    if (!hold || !check_alone(self, error) ||
        (is_compared(self) && !check_against_old(self, error)))
        return false;
    return self->order.job == JOB_CHECK || time_case(self, error);
}

bool record_case_failure(const Sweep *sweep, Result *result, GError **error) {
    if (!is_case_error(*error))
        return false;
    g_autoptr(GError) fault = g_steal_pointer(error);
    result->status = (Status)fault->code;
    result->note = intern(fault->message);
    result->output_sample = NULL;
    result_retime(result, (Timing){NAN, NAN, NAN, 0});
    if (!status_is_failure(result->status))
        return true;
    const char *log = evidence_of(fault)->log;
    g_autofree char *text =
        g_strdup_printf("%s: %s\n\n%s", STATUS_NAMES[result->status], result->note, log ? log : "");
    result->log = evidence_add_log(sweep->run->folder, text, error);
    return result->log != NULL;
}

static Comparison *judge(const Case *self) {
    const Pairing *pairing = &self->pairing;
    SideRow old = pairing->rows[SIDE_OLD], fresh = pairing->rows[SIDE_NEW];
    Comparison *comparison = comparison_new(&self->result->key);
    if (!judge_by_status(comparison, old, fresh)) {
        pairing_judge(pairing, comparison);
        if (pairing->method != METHOD_STORED &&
            self->sweep->sides[SIDE_OLD].origin == ORIGIN_BASELINE)
            note_drift(comparison, old, fresh.environment, comparison->base.ns);
    }
    if (self->output_difference && self->result->status == STATUS_OK)
        judge_other_output(comparison, self->output_difference);
    return comparison;
}

static Result *start_result(const Sweep *sweep, const DeviceSlot *slot, CaseOrder order) {
    const PlannedCase *planned = order.planned;
    Result *result = result_new(&planned->key);
    result->level = sweep->settings->level;
    result->environment = slot->environment->id;
    if (planned->skip) {
        result->status = STATUS_SKIPPED;
        result->note = planned->skip;
        return result;
    }
    result->status = order.job == JOB_BUILD ? STATUS_BUILT : STATUS_OK;
    result->known_failure = planned->known_failure;
    result->resolved_config = planned->resolved_config;
    // By the time that `tune` comes to timing and comparing, only the winners are left.
    result->is_best = sweep->settings->tunes && order.work == WORK_CASE;
    result->test_vector = result->is_best ? planned->test_vector : NULL;
    result->threshold_pct = sweep_allowance(sweep, planned, &planned->kernel).threshold_pct;
    return result;
}

static bool work_on_case(Sweep *sweep, DeviceSlot *slot, CaseOrder order, CaseRows *rows,
                         const char **new_files, GError **error) {
    const Side *old_side = &sweep->sides[SIDE_OLD];
    Result *result = rows->result = start_result(sweep, slot, order);
    if (order.planned->skip)
        return true;
    Case self = {sweep,
                 slot,
                 order,
                 result,
                 .checking = {sweep, slot, order.planned, &order.memory->checks},
                 .new_files = new_files};
    const Result *old = is_compared(&self) ? side_result(old_side, &result->key) : NULL;
    self.pairing = pairing_start(sweep, slot, &result->key, old, result, &(Kernel){0});
    if (!build_check_and_time(&self, error) && !record_case_failure(sweep, result, error))
        return false;
    if (is_compared(&self) && order.job == JOB_TIME)
        rows->comparison = judge(&self);
    bool is_of_revision = order.side == SIDE_OLD && old_side->origin == ORIGIN_REVISION;
    return !is_of_revision || check_old_result(old_side->suite, result, error);
}

bool do_case(Sweep *sweep, DeviceSlot *slot, CaseOrder order, CaseRows *rows, GError **error) {
    Side *side = &sweep->sides[order.side];
    const Entry *done = journal_recall(sweep->journal, order.work, &order.planned->key);
    *rows = (CaseRows){0};
    if (done) {
        g_autoptr(GPtrArray) files = listed_files(done->files);
        if (!check_case_files(sweep, order.side, files, error))
            return false;
        rows->result = g_memdup2(done->result, sizeof(Result));
        rows->comparison = g_memdup2(done->comparison, sizeof(Comparison));
        if (done->software)
            g_atomic_pointer_set(&side->software, done->software);
        return true;
    }
    const char *new_files = NULL;
    if (work_on_case(sweep, slot, order, rows, &new_files, error)) {
        Entry entry = {
            order.planned->key, order.work,       case_code_digest(sweep->pool, order.planned),
            rows->result,       rows->comparison, g_atomic_pointer_get(&side->software),
            new_files};
        if (sweep_record(sweep, slot, &entry, error))
            return true;
    }
    g_free(rows->result);
    g_free(rows->comparison);
    return false;
}
