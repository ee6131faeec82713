// The sentences below the headline: what was compared, what to doubt, and what to do next.
#include "base/text.h"
#include "judge/policy.h"
#include "report/groups.h"
#include "report/summary.h"
#include "report/wording.h"
#include "store/baseline.h"

static const double LARGE_GAIN_PCT = 5;

#define NOTE(summary, ...) g_ptr_array_add((summary)->notes, (char *)intern_printf(__VA_ARGS__))

static void note_counts(Summary *summary) {
    g_autoptr(GString) counts = g_string_new(NULL);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (summary->gate.cases[verdict])
            g_string_append_printf(counts, "%s%u %s", counts->len ? ", " : "",
                                   summary->gate.cases[verdict], VERDICT_NAMES[verdict]);
    bool has_verdicts = counts->len > 0;
    for (Status status = 0; status < STATUS_COUNT; status++)
        if (summary->gate.statuses[status] && (!has_verdicts || status == STATUS_SKIPPED))
            g_string_append_printf(counts, "%s%u %s", counts->len ? ", " : "",
                                   summary->gate.statuses[status], STATUS_NAMES[status]);
    if (counts->len)
        NOTE(summary, "Cases: %s.", counts->str);
    guint problems = 0;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        problems += summary->gate.problems[verdict];
    if (problems)
        NOTE(summary, "In %s, the old best config was compared with another that is now the best.",
             text_count(problems, "problem"));
}

// What `accept` needs to store the run.
static const char *accept_operands(const Run *run) {
    const char *folder = text_shell_word(run->folder);
    return run->baselines
               ? intern_printf("%s --baselines %s", folder, text_shell_word(run->baselines))
               : folder;
}

static void note_bases(Summary *summary) {
    const Run *run = summary->run;
    FOR_EACH (SuiteInfo, suite, run->suites) {
        const char *which = run->suites->len > 1 ? intern_printf(" (%s)", suite->name) : "";
        if (suite->first_baseline)
            NOTE(summary, "This run became the first baseline of %s.", suite->name);
        else if (suite->base && suite->base_date)
            NOTE(summary, "Compared with %s%s, %s.", suite->base, which,
                 words_age(suite->base_date, run->created));
        else if (suite->base)
            NOTE(summary, "Compared with %s%s.", suite->base, which);
        else if (run->versus == VERSUS_BASELINE)
            NOTE(summary,
                 "%s has no baseline for this device in %s/. To make this run its baseline: "
                 "perfsweep "
                 "accept %s",
                 suite->name, baseline_root(run->baselines), accept_operands(run));
    }
}

static void note_sides(Summary *summary) {
    FOR_EACH (const SuiteInfo, suite, summary->run->suites) {
        if (suite->software && suite->base_software && suite->software != suite->base_software &&
            !suite->parameters)
            NOTE(summary, "The old side of %s has %s, and the new side %s.", suite->name,
                 suite->base_software, suite->software);
        if (suite->borrowed)
            NOTE(summary,
                 "The old side of %s lacks these files, and borrowed them from the working tree: "
                 "%s.",
                 suite->name, suite->borrowed);
    }
}

static void note_mean(Summary *summary) {
    Change mean;
    guint count = mean_change(summary->run->comparisons, &mean);
    if (count > 1 && mean.high > mean.low)
        NOTE(summary, "Geometric mean of %s: %s (%+.2f%% to %+.2f%%)%s.", text_count(count, "case"),
             words_change(100 * mean.value), 100 * mean.low, 100 * mean.high,
             mean.low > 0 && !summary->regressions->len && !summary->gate.other_outputs
                 ? ", although no single case passes its threshold"
                 : "");
}

static double highest_threshold(const Run *run) {
    double highest = 0;
    FOR_EACH (Comparison, each, run->comparisons)
        highest = fmax(highest, each->threshold_pct);
    return highest;
}

static void note_other_kernels(Summary *summary) {
    guint changed = 0;
    FOR_EACH (Comparison, each, summary->run->comparisons)
        changed += each->method == METHOD_STORED && each->base_config && each->new_config &&
                   each->base_config != each->new_config;
    if (changed)
        NOTE(summary, "Another kernel or config was chosen in %s (see base_config and new_config).",
             text_count(changed, "case"));
}

static void note_yardstick(Summary *summary) {
    g_autoptr(GPtrArray) problems = rows_in_problems(summary->run->results);
    double logs = 0;
    guint count = 0;
    const char *name = NULL, *failure = NULL;
    FOR_EACH (GPtrArray, cases, problems) {
        const Result *best = NULL;
        FOR_EACH (Result, result, cases)
            if (result->yardstick && result_is_timed(result) &&
                (!best || result->time.ns < best->time.ns))
                best = result;
        if (!best)
            continue;
        g_ptr_array_add(summary->yardsticks, (Result *)best);
        if (best->yardstick_ratio > 0) {
            name = best->yardstick;
            logs += log(best->yardstick_ratio);
            count++;
        } else {
            failure = best->yardstick;
        }
    }
    if (count)
        NOTE(summary, "The best configs reach %.3g× the speed of %s (geometric mean of %s).",
             exp(logs / count), name, text_count(count, "problem"));
    if (failure)
        NOTE(summary, "The yardstick could not time %s. %s",
             text_count(summary->yardsticks->len - count, "problem"), failure);
}

static void note_machine(Summary *summary) {
    const Run *run = summary->run;
    const Environment *environment = run_first_environment(run);
    double drift_pct;
    guint count = median_drift(run->comparisons, &drift_pct);
    if (environment && count && fabs(drift_pct) > policy_for(environment->kind).stored_noise_pct)
        NOTE(summary,
             "The machine has drifted: the baseline's own kernels run %s than when they were "
             "stored (median of %u). %s",
             words_change(drift_pct), count,
             summary->gate.environment
                 ? "If that is expected, renew the times with perfsweep accept --environment."
                 : "No kernel is blamed for that.");
    if (run->imported && run->comparisons->len)
        NOTE(summary,
             "These files hold no measure of the noise between runs, so they are judged at a plain "
             "threshold of %g%%. Smaller changes do not show.",
             highest_threshold(run));
    else if (summary->gate.stored)
        NOTE(summary,
             "%s used stored times, because the old kernel could not run beside the new. Those "
             "allow for the noise between processes, "
             "so only large changes show.",
             text_count(summary->gate.stored, "comparison"));
}

static void note_conditions(Summary *summary) {
    guint throttled = 0, shared = 0;
    FOR_EACH (Result, result, summary->run->results) {
        throttled += (result->conditions & CONDITION_THROTTLED) != 0;
        shared += (result->conditions & CONDITION_SHARED) != 0;
    }
    if (throttled)
        NOTE(summary, "The device was throttled during %s (see the column conditions).",
             text_count(throttled, "case"));
    if (shared)
        NOTE(summary, "Another process was on the device during %s (see the column conditions).",
             text_count(shared, "case"));
    if (summary->run->shard)
        NOTE(summary, "This is shard %d of %d; perfsweep merge joins them.",
             (int)summary->run->shard, (int)summary->run->shard_count);
}

static Values *first_values(const Run *run, const char *suite, Verdict one, Verdict other) {
    FOR_EACH (Comparison, each, run->comparisons)
        if (each->key.suite == suite && (each->verdict == one || each->verdict == other))
            return values_parse(each->key.id, NULL);
    return NULL;
}

// An added axis gives every case a new name, and pruning the old ones would leave it uncompared.
static void note_added_names(Summary *summary) {
    const Run *run = summary->run;
    if (summary->gate.exit_code != EXIT_CANNOT_SAY || !summary->gate.cases[VERDICT_ADDED] ||
        run->imported)
        return;
    FOR_EACH (SuiteInfo, suite, run->suites) {
        g_autoptr(Values) old = first_values(run, suite->name, VERDICT_MISSING, VERDICT_REMOVED);
        g_autoptr(Values) fresh =
            old ? first_values(run, suite->name, VERDICT_ADDED, VERDICT_ADDED) : NULL;
        for (guint i = 0; fresh && fresh->len > old->len && i < fresh->len; i++)
            if (!values_get(old, values_at(fresh, i)->name))
                NOTE(summary,
                     "The new cases of %s add the name %s. To compare them with the old, give the "
                     "suite the value that those had: was = { %s = VALUE }",
                     suite->name, values_at(fresh, i)->name, values_at(fresh, i)->name);
    }
}

static void note_old_failures(Summary *summary) {
    const Run *run = summary->run;
    FOR_EACH (const Comparison, each, run->comparisons) {
        const Result *result = g_hash_table_lookup(summary->results, each);
        if (each->verdict == VERDICT_ADDED && each->note && result_is_timed(result)) {
            NOTE(summary, "%s was not compared, since %s", words_case(run, &each->key), each->note);
            return;
        }
    }
}

static void note_next_steps(Summary *summary) {
    const Run *run = summary->run;
    if (summary->gate.too_uncertain && run->versus != VERSUS_SAVED)
        NOTE(summary, "For a surer verdict, quieten the machine or raise --budget and --timeout.");
    if (run->versus != VERSUS_BASELINE)
        return;
    const char *folder = accept_operands(run);
    const Comparison *best = summary->improvements->len ? summary->improvements->pdata[0] : NULL;
    if (summary->regressions->len > summary->gate.environment)
        NOTE(summary, "If the loss is intended: perfsweep accept %s%s --reason WHY", folder,
             summary->gate.problems[VERDICT_REGRESSED] && summary->gate.cases[VERDICT_REMOVED]
                 ? " --prune"
                 : "");
    else if (best && best->change_pct <= -LARGE_GAIN_PCT && !run->accepted)
        NOTE(summary, "Accept the gain, or a later loss can hide in it: perfsweep accept %s",
             folder);
    if (summary->gate.cases[VERDICT_MISSING])
        NOTE(summary, "If the missing cases were dropped on purpose: perfsweep accept %s --prune",
             folder);
    if (summary->gate.other_outputs)
        NOTE(summary, "If the output changed on purpose: perfsweep accept %s --reason WHY", folder);
    else if (summary->gate.cases[VERDICT_INCOMPARABLE])
        NOTE(summary, "If the incomparable cases changed on purpose: perfsweep accept %s", folder);
}

void summary_add_notes(Summary *summary) {
    const char *shared = summary->regressions->len > 1 ? shared_by_losses(summary->run) : NULL;
    if (shared)
        NOTE(summary, "%s", shared);
    if (summary->rebuilt->len)
        NOTE(summary, "The code of %s differs, with no new spill.",
             text_count(summary->rebuilt->len, "case"));
    note_counts(summary);
    note_bases(summary);
    note_sides(summary);
    note_mean(summary);
    note_machine(summary);
    note_other_kernels(summary);
    note_yardstick(summary);
    note_conditions(summary);
    note_added_names(summary);
    note_old_failures(summary);
    note_next_steps(summary);
}
