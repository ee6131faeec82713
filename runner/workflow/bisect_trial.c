#include "workflow/bisect_trial.h"

#include "base/text.h"
#include "pipeline/pipeline.h"
#include "report/reports.h"
#include "report/wording.h"
#include "store/run_folder.h"

void attempt_free(Attempt *attempt) {
    g_clear_pointer(&attempt->summary, summary_free);
    g_clear_pointer(&attempt->session, session_free);
    g_free(attempt);
}

Attempt *attempt_commit(const Settings *settings, const char *commit, GError **error) {
    g_autoptr(Attempt) attempt = g_new0(Attempt, 1);
    g_autoptr(GError) unusable = NULL;
    attempt->settings = *settings;
    attempt->settings.at = commit;
    attempt->settings.out = intern_printf("%s/%.12s", settings->out, commit);
    attempt->session = session_open(&attempt->settings, &unusable);
    if (!attempt->session) {
        attempt->unusable = intern(unusable->message);
        return g_steal_pointer(&attempt);
    }
    if (!pipeline_run(attempt->session, (RunListener){0}, error) ||
        !run_save(attempt->session->run, error))
        return NULL;
    attempt->summary = summary_new(attempt->session->run);
    return write_reports(attempt->summary, false, error) ? g_steal_pointer(&attempt) : NULL;
}

Breakage breakage_of(const Summary *summary, const Comparison *comparison) {
    const Result *result = g_hash_table_lookup(summary->results, comparison);
    if (!result || comparison->known_failure)
        return BREAKAGE_NONE;
    if (comparison->verdict == VERDICT_BROKEN)
        return result->status == STATUS_BUILD_FAILED ? BREAKAGE_OF_BUILD : BREAKAGE_OF_RUN;
    bool has_other_output =
        comparison->verdict == VERDICT_INCOMPARABLE && comparison->cause == CAUSE_OUTPUT;
    return has_other_output ? BREAKAGE_OF_OUTPUT : BREAKAGE_NONE;
}

static Trial skipped_step(const Attempt *attempt) {
    const Summary *summary = attempt->summary;
    if (!summary)
        return (Trial){SKIPPED, attempt->unusable};
    FOR_EACH (const Result, result, summary->run->results)
        if (result->status == STATUS_SKIPPED && !summary->gate.statuses[STATUS_OK] &&
            !summary->gate.failed)
            return (Trial){SKIPPED, result->note};
    FOR_EACH (const Comparison, comparison, summary->run->comparisons)
        if (comparison->verdict == VERDICT_ADDED && comparison->note && !summary->gate.compared)
            return (Trial){SKIPPED, comparison->note};
    const Trouble *gravest = summary->troubles->len ? summary->troubles->pdata[0] : NULL;
    return (Trial){SKIPPED, gravest ? gravest->note : summary->headline};
}

// Without the paths, line numbers and commits that differ from one tree to the next.
static const char *error_in_any_tree(const char *message) {
    g_autoptr(GRegex) incidental =
        g_regex_new("^\\w+ lacks .*? a copy of it: |(?<!\\S)\\S*/\\S*|(?<!\\S)\\S+:\\d+:\\S*|"
                    "\\b\\d\\w*|\\b[0-9a-f]{10,}\\b",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(incidental, message, -1, 0, "", 0, NULL);
    g_autoptr(GRegex) spaces = g_regex_new(" +", G_REGEX_RAW, 0, NULL);
    return intern_take(g_regex_replace_literal(spaces, rest, -1, 0, " ", 0, NULL));
}

// Either may be cut short, or hold other errors too.
static bool is_same_error(const char *one, const char *other) {
    one = error_in_any_tree(one);
    other = error_in_any_tree(other);
    return strstr(one, text_error_line(other)) || strstr(other, text_error_line(one));
}

// Another error may have been repaired before the one that is followed came.
static Trial judge_error(const char *error, const Target *target) {
    bool is_of_build =
        target->breakage == BREAKAGE_OF_SUITE || target->breakage == BREAKAGE_OF_BUILD;
    if (!is_of_build || !target->error || is_same_error(error, target->error))
        return (Trial){AFTER_CHANGE, error};
    return (Trial){SKIPPED,
                   intern_printf("it is broken in another way (%s)", text_error_line(error))};
}

static Trial judge_breakage(const Attempt *attempt, const Target *target) {
    const Summary *summary = attempt->summary;
    if (target->breakage == BREAKAGE_OF_SUITE)
        return summary ? (Trial){BEFORE_CHANGE} : judge_error(attempt->unusable, target);
    if (!summary)
        return skipped_step(attempt);
    FOR_EACH (const Comparison, comparison, summary->run->comparisons)
        if (breakage_of(summary, comparison) == target->breakage)
            return judge_error(comparison->note, target);
    return summary->gate.statuses[STATUS_OK] ? (Trial){BEFORE_CHANGE} : skipped_step(attempt);
}

Trial judge_time(const Attempt *attempt, Sought sought) {
    const Summary *summary = attempt->summary;
    if (!summary)
        return skipped_step(attempt);
    GPtrArray *changes = sought == SOUGHT_SLOWDOWN ? summary->regressions : summary->improvements;
    if (changes->len)
        return (Trial){AFTER_CHANGE, words_change(((Comparison *)changes->pdata[0])->change_pct)};
    const Gate *gate = &summary->gate;
    // The gate passes an undecided case that may be faster.
    if (sought == SOUGHT_SPEED_UP && gate->cases[VERDICT_INCONCLUSIVE])
        return (Trial){SKIPPED, "it is inconclusive"};
    bool is_settled = gate->exit_code != EXIT_CANNOT_SAY && !summary->troubles->len;
    return is_settled ? (Trial){BEFORE_CHANGE} : skipped_step(attempt);
}

Trial judge_attempt(const Attempt *attempt, const Target *target) {
    return target->sought == SOUGHT_BREAKAGE ? judge_breakage(attempt, target)
                                             : judge_time(attempt, target->sought);
}

const char *code_of(const Attempt *attempt, const char *case_id) {
    if (!attempt->summary)
        return NULL;
    g_autoptr(GString) code = g_string_new(NULL);
    FOR_EACH (const Result, result, attempt->summary->run->results) {
        if (case_id && result->key.id != case_id)
            continue;
        if (!result->kernel)
            return NULL;
        g_string_append(code, result->kernel);
    }
    return code->len ? intern_printf("%s %s", attempt->settings.against, code->str) : NULL;
}
