#include "pipeline/trial.h"

#include "pipeline/duel.h"
#include "plan/resume.h"

typedef struct {
    const Station *station;
    const Sweep *sweep;
    const PlannedCase *planned;
    ProblemMemory *memory;
    Result *result;
    Kernel kernel, old_kernel;
    SideRow old, new;
    enum { ALONE, IDENTICAL, PAIRED, STORED } method;
    const char *why_stored;
    const char *log;
    Checking checking;
    Check old_check;
    const char *output_difference;
    Duel duel;
} Trial;

// The most of any launch.
static void record_resources(Result *result, const Build *build, const char *launch) {
    g_autoptr(LaunchRecord) record = build->resources && g_hash_table_size(build->resources)
                                         ? launch_record_parse(launch, NULL)
                                         : NULL;
    for (guint i = 0; record && i < record->launch_count; i++) {
        const Resources *used = g_hash_table_lookup(build->resources, record->launches[i].entry);
        if (used) {
            result->registers = fmax(result->registers, used->registers);
            result->spill_bytes = fmax(result->spill_bytes, used->spill_bytes);
            result->shared_bytes =
                fmax(result->shared_bytes, used->shared_bytes + record->launches[i].shared_bytes);
        }
    }
}

static bool obtain_kernel(Trial *trial, GError **error) {
    const PlannedCase *planned = trial->planned;
    const Build *build = build_pool_wait(trial->sweep->pool, planned->build);
    if (!sweep_case_kernel(trial->sweep, planned, &trial->kernel, error)) {
        trial->log = build->log;
        return false;
    }
    trial->result->buffers = trial->kernel.signature;
    bool is_whole = build->self_contained && !planned->is_opaque;
    trial->result->kernel = is_whole ? trial->kernel.id : NULL;
    record_resources(trial->result, build, trial->kernel.launch);
    return !is_whole || kernels_put_record(trial->sweep->run->folder, &trial->kernel, error);
}

static bool fall_back_to_stored(Trial *trial, GError **error) {
    const char *fault;
    if (!take_case_error(error, &fault))
        return false;
    trial->method = STORED;
    trial->why_stored = intern_printf("it fails now: %s", fault);
    return true;
}

static bool choose_method(Trial *trial, GError **error) {
    g_autoptr(GError) absent = NULL;
    if (!trial->old.result || trial->old.result->status != STATUS_OK ||
        why_incomparable(trial->old, trial->new))
        trial->method = ALONE;
    else if (same_kernel(trial->old, trial->new))
        trial->method = IDENTICAL;
    else
        trial->method =
            sweep_old_kernel(trial->sweep, trial->old.result, &trial->old_kernel, &absent) ? PAIRED
                                                                                           : STORED;
    trial->why_stored = absent ? intern(absent->message) : NULL;
    return !g_error_matches(absent, G_FILE_ERROR, G_FILE_ERROR_NOSPC) ||
           fail(error, "%s", absent->message);
}

// Each kernel runs alone before any pair does, so that a fault is blamed on the right one.
static bool check(Trial *trial, RunJob job, bool compare, GError **error) {
    if (!check_new_kernel(&trial->checking, job == JOB_CHECK, trial->result, error))
        return false;
    if (trial->method == PAIRED &&
        !check_old_kernel(&trial->checking, &trial->old_kernel, &trial->old_check,
                          &trial->output_difference, error) &&
        !fall_back_to_stored(trial, error))
        return false;
    if (trial->method != PAIRED && compare && trial->sweep->base &&
        !compare_without_pair(&trial->checking, trial->result, &trial->output_difference, error))
        return false;
    // A check has no verdicts, so the status must say it.
    if (job == JOB_CHECK && trial->output_difference)
        return fail_case(error, STATUS_WRONG, "it does not give the old kernel's output: %s",
                         trial->output_difference);
    return true;
}

// A kernel may fail only on a later launch. The old one is to blame if it does so by itself.
static bool assign_blame(Trial *trial, const Bout *bout, GError **error) {
    Rig *rig = trial->station->rig;
    if ((*error)->domain != CASE_ERROR)
        return false;
    trial->log = intern(rig_log(rig));
    if (trial->old_check.kind == CHECK_MATCHES && !checking_prepare(&trial->checking, NULL))
        return false;
    TimingRequest alone = {&trial->old_kernel, 1, GOAL_TIMES, bout->rule, &trial->old_check};
    alone.rule.precision = 0;
    g_autoptr(GError) fault = NULL;
    g_autoptr(GPtrArray) samples = rig_time(rig, &alone, &fault);
    if (samples)
        return false;
    trial->log = NULL;
    g_clear_error(error);
    g_propagate_error(error, g_steal_pointer(&fault));
    return fall_back_to_stored(trial, error);
}

static bool measure(Trial *trial, GError **error) {
    Allowance allowance = sweep_allowance(trial->sweep, trial->planned);
    bool glance = trial->method == IDENTICAL &&
                  !software_change(trial->old.environment, trial->new.environment);
    Bout bout = {&trial->planned->key, "first",
                 glance ? rule_for_glance(allowance) : rule_for_timing(allowance),
                 .old_check = trial->old_check, .new_check = trial->checking.check};
    if (trial->method == PAIRED) {
        if (!checking_prepare(&trial->checking, error))
            return false;
        if (!time_duel(trial->station, &bout, &trial->old_kernel, &trial->kernel, &trial->duel,
                       error) &&
            !assign_blame(trial, &bout, error))
            return false;
    }
    if (trial->method != PAIRED &&
        !(checking_prepare(&trial->checking, error) &&
          time_alone(trial->station, &bout, "new", &trial->kernel, &trial->duel.new, error)))
        return false;
    trial->result->time = trial->duel.new;
    trial->result->conditions = rig_conditions(trial->station->rig);
    trial->result->resolution_ns = rig_timer(trial->station->rig)->resolution_ns;
    roofs_rate(&trial->sweep->roofs, trial->planned, trial->result);
    return yardstick_rate(trial->station, trial->planned, &trial->memory->yardstick, trial->result,
                          error);
}

bool record_case_failure(const Sweep *sweep, Result *result, const char *log, GError **error) {
    Status status = (Status)(*error)->code;
    if (!take_case_error(error, &result->note))
        return false;
    result->status = status;
    result->output_sample = NULL;
    result_retime(result, (Timing){NAN, NAN, NAN, 0});
    if (!status_is_failure(status))
        return true;
    g_autofree char *text =
        g_strdup_printf("%s: %s\n\n%s", STATUS_NAMES[status], result->note, log);
    result->log = evidence_add_log(sweep->run->folder, text, error);
    return result->log;
}

static Comparison *judge_times(const Trial *trial) {
    Comparison *comparison = comparison_new(&trial->planned->key);
    if (judge_by_status(comparison, trial->old, trial->new))
        return comparison;
    if (trial->method == IDENTICAL) {
        judge_identical(comparison, trial->result);
    } else if (trial->method == PAIRED) {
        judge_paired(comparison, trial->duel.old, trial->result, &trial->duel.finding);
    } else {
        comparison->note = intern_printf("the old kernel was not replayed: %s", trial->why_stored);
        if (result_is_timed(trial->old.result))
            judge_stored(comparison, trial->old.result, trial->result->time,
                         trial->sweep->policy.stored_noise_pct);
        else
            comparison->verdict = VERDICT_INCOMPARABLE;
        return comparison;
    }
    if (!trial->sweep->base_plan)
        note_drift(comparison, trial->old, trial->new.environment, comparison->base.ns);
    return comparison;
}

static Comparison *judge(const Trial *trial) {
    Comparison *comparison = judge_times(trial);
    if (trial->output_difference && trial->result->status == STATUS_OK)
        judge_other_output(comparison, trial->output_difference);
    return comparison;
}

static const char *log_of(const Trial *trial) {
    if (trial->log || trial->checking.log)
        return trial->log ? trial->log : trial->checking.log;
    return trial->kernel.id && trial->station->rig ? rig_log(trial->station->rig) : "";
}

static bool try_case(const Station *station, const PlannedCase *planned, RunJob job, bool compare,
                     ProblemMemory *memory, Tried *tried, GError **error) {
    const Sweep *sweep = station->sweep;
    Result *result = result_new(&planned->key);
    *tried = (Tried){result, NULL};
    result->status = planned->skip ? STATUS_SKIPPED : job == JOB_BUILD ? STATUS_BUILT : STATUS_OK;
    result->note = planned->skip;
    result->level = sweep->settings->level;
    result->environment = station->environment->id;
    if (planned->skip)
        return true;
    result->known_failure = planned->known_failure;
    result->resolved_config = planned->resolved_config;
    // By the time that `tune` comes to timing and comparing, only the winners are left.
    result->is_best = sweep->settings->tunes && compare;
    result->test_vector = result->is_best ? planned->test_vector : NULL;
    result->threshold_pct = sweep_allowance(sweep, planned).threshold_pct;

    Trial trial = {.station = station,
                   .sweep = sweep,
                   .planned = planned,
                   .memory = memory,
                   .result = result,
                   .new = {result, station->environment}};
    if (compare && sweep->base)
        trial.old = side_row(sweep->base, sweep_old_row(sweep, &planned->key));
    bool succeeded =
        obtain_kernel(&trial, error) &&
        checking_start(&trial.checking, station, planned, &trial.kernel, &memory->checks, error);
    if (succeeded && job != JOB_BUILD) {
        g_autoptr(FileLock) lock = rig_lock(station->rig, error);
        succeeded = lock && choose_method(&trial, error) && check(&trial, job, compare, error) &&
                    (job == JOB_CHECK || measure(&trial, error));
    }
    if (!succeeded && !record_case_failure(sweep, result, log_of(&trial), error))
        return false;
    if (compare && sweep->base && job == JOB_TIME)
        tried->comparison = judge(&trial);
    return true;
}

bool try_case_once(const Station *station, const char *stage, const PlannedCase *planned,
                   RunJob job, bool compare, ProblemMemory *memory, Tried *tried, GError **error) {
    const Entry *done = journal_recall(station->sweep->journal, stage, &planned->key);
    if (done) {
        *tried = (Tried){g_memdup2(done->result, sizeof(Result)),
                         done->comparison ? g_memdup2(done->comparison, sizeof(Comparison)) : NULL};
        return true;
    }
    if (try_case(station, planned, job, compare, memory, tried, error) &&
        station_record(station,
                       &(Entry){planned->key, stage,
                                case_code_digest(station->sweep->pool, planned), tried->result,
                                tried->comparison},
                       error))
        return true;
    g_free(tried->result);
    g_free(tried->comparison);
    return false;
}
