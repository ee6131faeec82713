#include "judge/verdict.h"

#include "model/output_sample.h"

// In units of the timer's resolution.
static const double CALIBRATION_DOUBT = 2.5;

static double percent_change(double from, double to) {
    return 100 * (to / from - 1);
}

static void add_note(Comparison *comparison, const char *note) {
    comparison->note =
        comparison->note ? intern_printf("%s; %s", comparison->note, note) : intern(note);
}

SideRow side_row(const Run *run, const Result *result) {
    return (SideRow){result, result ? run_environment(run, result->environment) : NULL};
}

const char *why_incomparable(SideRow old, SideRow fresh) {
    const Environment *before = old.environment, *now = fresh.environment;
    if (before->model != now->model)
        return intern_printf("the device was %s and is %s", before->model, now->model);
    if (before->timing_mode != now->timing_mode)
        return intern_printf("the timing mode was '%s' and is '%s'", before->timing_mode,
                             now->timing_mode);
    if (old.result->buffers != fresh.result->buffers)
        return intern_printf("the buffers were %s and are %s", old.result->buffers,
                             fresh.result->buffers);
    return NULL;
}

bool same_kernel(SideRow old, SideRow fresh) {
    return old.result->kernel && old.result->kernel == fresh.result->kernel;
}

Method best_method(SideRow old, SideRow fresh) {
    if (!old.result || old.result->status != STATUS_OK || why_incomparable(old, fresh))
        return METHOD_NONE;
    return same_kernel(old, fresh) ? METHOD_IDENTICAL : METHOD_PAIRED;
}

const char *output_difference(const Result *old, const Result *fresh) {
    if (!old || old->buffers != fresh->buffers)
        return NULL;
    return output_sample_difference(old->output_sample, fresh->output_sample);
}

Result as_best_config(const Result *result) {
    Result best = *result;
    best.resolved_config = result->key.config;
    return best;
}

static void describe_old(Comparison *comparison, const Result *old) {
    comparison->base = old->time;
    comparison->base_config = old->resolved_config;
    comparison->base_kernel = old->kernel;
    comparison->base_reason = old->reason;
    comparison->base_registers = old->registers;
    comparison->base_spill_bytes = old->spill_bytes;
    comparison->base_shared_bytes = old->shared_bytes;
    comparison->base_efficiency_pct = old->efficiency_pct;
}

bool judge_by_status(Comparison *comparison, SideRow old, SideRow fresh) {
    const Result *result = fresh.result;
    bool was_ok = old.result && old.result->status == STATUS_OK;
    if (old.result)
        describe_old(comparison, old.result);
    comparison->new_ns = result->time.ns;
    comparison->new_config = result->resolved_config;
    comparison->new_efficiency_pct = result->efficiency_pct;
    comparison->threshold_pct = result->threshold_pct;
    comparison->known_failure = result->known_failure;

    if (status_is_failure(result->status) || (was_ok && result->status == STATUS_INAPPLICABLE)) {
        comparison->verdict = VERDICT_BROKEN;
        add_note(comparison, intern_printf("%s: %s", STATUS_NAMES[result->status], result->note));
    } else if (!was_ok) {
        comparison->verdict =
            old.result && old.result->status == result->status ? VERDICT_UNCHANGED : VERDICT_ADDED;
        if (result->status != STATUS_OK)
            add_note(comparison, STATUS_NAMES[result->status]);
        else if (old.result && old.result->note &&
                 (status_is_failure(old.result->status) || old.result->status == STATUS_SKIPPED))
            add_note(comparison, intern_printf("the old side is %s: %s",
                                               STATUS_NAMES[old.result->status], old.result->note));
    } else if (why_incomparable(old, fresh)) {
        comparison->verdict = VERDICT_INCOMPARABLE;
        add_note(comparison, why_incomparable(old, fresh));
    } else {
        return false;
    }
    return true;
}

void judge_absent(Comparison *comparison, const Result *old, const char *skip, bool problem_lives,
                  bool intended) {
    describe_old(comparison, old);
    bool lost = old->status <= STATUS_BUILT && !problem_lives && !intended;
    comparison->verdict = lost ? VERDICT_MISSING : VERDICT_REMOVED;
    add_note(comparison, skip ? intern_printf("now skipped: %s", skip) : "no longer in the suite");
}

static void set_verdict(Comparison *comparison, Verdict verdict) {
    bool changed = verdict == VERDICT_REGRESSED || verdict == VERDICT_IMPROVED;
    comparison->verdict = verdict;
    comparison->too_uncertain = comparison_reaches_too_far(comparison);
    comparison->cause = !changed                                            ? CAUSE_NONE
                        : comparison->base_config != comparison->new_config ? CAUSE_CONFIG
                                                                            : CAUSE_KERNEL;
}

static void set_change(Comparison *comparison, Change change) {
    comparison->change_pct = 100 * change.value;
    comparison->change_low_pct = 100 * change.low;
    comparison->change_high_pct = 100 * change.high;
}

// The efficiencies follow their times.
static void set_times(Comparison *comparison, Timing base, double new_ns) {
    comparison->base_efficiency_pct *= comparison->base.ns / base.ns;
    comparison->new_efficiency_pct *= comparison->new_ns / new_ns;
    comparison->base = base;
    comparison->new_ns = new_ns;
}

void judge_other_output(Comparison *comparison, const char *difference) {
    set_verdict(comparison, VERDICT_INCOMPARABLE);
    comparison->cause = CAUSE_OUTPUT;
    add_note(comparison, intern_printf("its output changed: %s", difference));
}

void judge_code(Comparison *comparison, SideRow old, SideRow fresh) {
    double before = old.result->spill_bytes, after = fresh.result->spill_bytes;
    if (old.environment->arch != fresh.environment->arch) {
        comparison->verdict = VERDICT_INCOMPARABLE;
        comparison->note = intern_printf("it was built for %s and now for %s",
                                         old.environment->arch, fresh.environment->arch);
        return;
    }
    comparison->method = same_kernel(old, fresh) ? METHOD_IDENTICAL : METHOD_CODE;
    set_verdict(comparison, after > before   ? VERDICT_REGRESSED
                            : after < before ? VERDICT_IMPROVED
                                             : VERDICT_UNCHANGED);
    comparison->note = comparison->cause ? intern_printf("spills %g → %g bytes", before, after)
                       : comparison->method == METHOD_CODE ? "the code differs"
                                                           : NULL;
}

void judge_identical(Comparison *comparison, const Result *fresh) {
    comparison->method = METHOD_IDENTICAL;
    comparison->base = fresh->time;
    comparison->base_efficiency_pct = fresh->efficiency_pct;
    set_change(comparison, (Change){0});
    set_verdict(comparison, VERDICT_UNCHANGED);
}

void judge_paired(Comparison *comparison, Timing old_now, const Result *fresh,
                  const Finding *finding) {
    static const Verdict VERDICTS[] = {
        [OUTCOME_UNDECIDED] = VERDICT_INCONCLUSIVE,
        [OUTCOME_SAME] = VERDICT_UNCHANGED,
        [OUTCOME_SLOWER] = VERDICT_REGRESSED,
        [OUTCOME_FASTER] = VERDICT_IMPROVED,
    };
    comparison->method = METHOD_PAIRED;
    comparison->base = old_now;
    comparison->new_ns = old_now.ns * (1 + finding->change.value);
    comparison->base_efficiency_pct = fresh->efficiency_pct * fresh->time.ns / old_now.ns;
    comparison->new_efficiency_pct = fresh->efficiency_pct * fresh->time.ns / comparison->new_ns;
    comparison->threshold_pct = 100 * finding->threshold;
    comparison->at_timer_floor = finding->at_timer_floor;
    set_change(comparison, finding->change);
    bool may_be_faster =
        finding->outcome == OUTCOME_SAME && finding->change.value < -finding->threshold;
    set_verdict(comparison, may_be_faster ? VERDICT_INCONCLUSIVE : VERDICTS[finding->outcome]);
}

// A single sample has no interval of its own, and is trusted no further than the noise.
static double relative_margin(Timing time, double noise) {
    double margin = time.high_ns / time.ns - 1;
    return isfinite(margin) ? margin : noise;
}

static Verdict stored_verdict(Change change, double threshold, bool is_within_noise) {
    if (change.low > threshold)
        return VERDICT_REGRESSED;
    if (change.high < -threshold)
        return VERDICT_IMPROVED;
    bool is_sure = is_within_noise || change.high < threshold;
    return is_sure && fabs(change.value) <= threshold ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
}

void judge_stored(Comparison *comparison, const Result *old, Timing fresh, double noise_pct) {
    double resolution = old->resolution_ns / old->time.ns, ratio = fresh.ns / old->time.ns;
    double threshold = fmax(comparison->threshold_pct / 100, resolution);
    // Each process calibrates its own timer, which shows on the shortest kernels.
    double noise = fmax(noise_pct / 100, resolution * CALIBRATION_DOUBT);
    double sampling = hypot(relative_margin(old->time, noise), relative_margin(fresh, noise));
    double doubt = 1 + hypot(sampling, noise);
    Change change = {ratio - 1, ratio / doubt - 1, ratio * doubt - 1};
    comparison->method = METHOD_STORED;
    comparison->at_timer_floor |= resolution > comparison->threshold_pct / 100;
    comparison->threshold_pct = 100 * threshold;
    set_times(comparison, old->time, fresh.ns);
    set_change(comparison, change);
    // More samples would not narrow the noise between processes, so what lies within it passes.
    bool is_within_noise =
        ratio <= (1 + threshold) * (1 + noise) && sampling <= threshold + 2 * noise;
    set_verdict(comparison, stored_verdict(change, threshold, is_within_noise));
    comparison->too_uncertain &= !is_within_noise;
}

bool is_suspect(const Comparison *comparison) {
    if (comparison->verdict == VERDICT_INCONCLUSIVE)
        return comparison->method != METHOD_STORED || comparison->too_uncertain;
    return comparison->verdict == VERDICT_REGRESSED || comparison->verdict == VERDICT_IMPROVED;
}

bool shows_no_loss(const Comparison *comparison) {
    if (comparison->verdict != VERDICT_INCONCLUSIVE)
        return comparison->verdict == VERDICT_UNCHANGED || comparison->verdict == VERDICT_IMPROVED;
    return comparison->method == METHOD_STORED
               ? !comparison->too_uncertain
               : comparison->change_high_pct < comparison->threshold_pct;
}

// The change is that of the two mean times. Its interval keeps the mean width, or covers both.
static void average_timings(Comparison *comparison, const Comparison *again, bool covers_both) {
    Timing base = timing_moved_to(comparison->base, (comparison->base.ns + again->base.ns) / 2);
    base.samples += comparison->method == METHOD_PAIRED ? again->base.samples : 0;
    double weight = comparison->base.ns / (comparison->base.ns + again->base.ns);
    double low = weight * comparison->change_low_pct + (1 - weight) * again->change_low_pct;
    double high = weight * comparison->change_high_pct + (1 - weight) * again->change_high_pct;
    if (covers_both) {
        low = fmin(comparison->change_low_pct, again->change_low_pct);
        high = fmax(comparison->change_high_pct, again->change_high_pct);
    }
    set_times(comparison, base, (comparison->new_ns + again->new_ns) / 2);
    set_change(comparison, (Change){comparison->new_ns / base.ns - 1, low / 100, high / 100});
}

Comparison judge_again(const Comparison *first, const Comparison *again) {
    bool is_change = again->verdict == VERDICT_REGRESSED || again->verdict == VERDICT_IMPROVED;
    bool pointed_there = again->verdict == VERDICT_REGRESSED
                             ? first->change_pct > first->threshold_pct || first->too_uncertain
                             : first->change_pct < -first->threshold_pct;
    Comparison both = *first;
    if (is_change && again->verdict == first->verdict) {
        average_timings(&both, again, false);
    } else if (is_change && !pointed_there) {
        average_timings(&both, again, true);
        set_verdict(&both, VERDICT_INCONCLUSIVE);
    } else {
        both = *again;
        if (first->verdict != VERDICT_INCONCLUSIVE)
            add_note(&both, intern_printf("a first reading of %+.1f%% was not confirmed",
                                          first->change_pct));
    }
    return both;
}

bool is_clearly_slower(const Comparison *like, const Result *before, Timing after,
                       double noise_pct) {
    Comparison trial = *like;
    judge_stored(&trial, before, after, noise_pct);
    return trial.verdict == VERDICT_REGRESSED;
}

void judge_apart(Comparison *comparison, const Result *old_alone, Timing new_alone,
                 double noise_pct) {
    judge_stored(comparison, old_alone, new_alone, noise_pct);
    add_note(comparison, "the new kernel slows the old one too, so they were timed apart");
}

void allow_for_drift(Comparison *comparison, double drift_pct, const char *software,
                     double noise_pct) {
    Comparison plain = *comparison;
    double factor = 1 + drift_pct / 100, threshold = plain.threshold_pct / 100;
    Change change = {(1 + plain.change_pct / 100) / factor - 1,
                     (1 + plain.change_low_pct / 100) / factor - 1,
                     (1 + plain.change_high_pct / 100) / factor - 1};
    bool is_within_noise = 1 + change.value <= (1 + threshold) * (1 + noise_pct / 100);
    Verdict corrected = stored_verdict(change, threshold, is_within_noise);
    if (software && plain.verdict == VERDICT_REGRESSED && corrected != VERDICT_REGRESSED) {
        comparison->cause = CAUSE_ENVIRONMENT;
        add_note(comparison, software);
        return;
    }
    set_times(comparison, timing_moved_to(plain.base, plain.base.ns * factor), plain.new_ns);
    add_note(comparison,
             intern_printf("its stored time was corrected for a drift of %+.0f%%", drift_pct));
    bool is_change = corrected == VERDICT_REGRESSED || corrected == VERDICT_IMPROVED;
    if (is_change && corrected == plain.verdict) {
        set_change(comparison, change);
        return;
    }
    // The drift was seen in other kernels, and may not be this one's.
    change.low = fmin(change.low, plain.change_low_pct / 100);
    change.high = fmax(change.high, plain.change_high_pct / 100);
    set_change(comparison, change);
    set_verdict(comparison, VERDICT_INCONCLUSIVE);
    comparison->too_uncertain &= !is_within_noise;
}

void note_drift(Comparison *comparison, SideRow old, const Environment *now, double old_now_ns) {
    if (old.environment->unit && old.environment->unit == now->unit)
        comparison->drift_pct = percent_change(old.result->time.ns, old_now_ns);
}

const char *software_change(const Environment *before, const Environment *now) {
    if (before->unit != now->unit)
        return NULL;
    if (before->driver != now->driver)
        return intern_printf("the driver went from %s to %s", before->driver, now->driver);
    return before->runtime != now->runtime
               ? intern_printf("the runtime went from %s to %s", before->runtime, now->runtime)
               : NULL;
}

bool judge_environment(Comparison *comparison, SideRow old, const Environment *now, Timing old_now,
                       double noise_pct) {
    const char *change = software_change(old.environment, now);
    double factor = 1 + comparison->change_pct / 100;
    Comparison machine = *comparison, net = *comparison;
    judge_stored(&machine, old.result, old_now, noise_pct);
    judge_stored(&net, old.result,
                 (Timing){old_now.ns * factor, old_now.low_ns * factor, old_now.high_ns * factor,
                          old_now.samples},
                 noise_pct);
    if (!change || machine.verdict != VERDICT_REGRESSED || net.verdict != VERDICT_REGRESSED)
        return false;
    net.method = comparison->method;
    net.cause = CAUSE_ENVIRONMENT;
    net.drift_pct = machine.change_pct;
    net.base_efficiency_pct = old.result->efficiency_pct;
    add_note(&net, change);
    *comparison = net;
    return true;
}
