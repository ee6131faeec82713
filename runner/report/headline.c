// The one sentence that says whether the gate passed, and why not.
#include "base/text.h"
#include "report/summary.h"

static void add_part(GString *list, guint count, const char *predicate) {
    if (count)
        g_string_append_printf(list, "%s%s %s %s", list->len ? "; " : "", text_count(count, "case"),
                               count == 1 ? "is" : "are", predicate);
}

static void add_obstacle(GString *list, bool present, const char *obstacle) {
    if (present)
        g_string_append_printf(list, "%s%s", list->len ? "; " : "", obstacle);
}

// Why the gate cannot say yes; empty if it can.
static const char *obstacles(const Summary *summary) {
    const Gate *gate = &summary->gate;
    g_autoptr(GString) list = g_string_new(NULL);
    const char *lost = summary->run->lost_shards;
    add_obstacle(list, !summary->run->complete,
                 !lost ? "the run was not finished"
                       : intern_printf(strchr(lost, ',') ? "shards %s are lost or unfinished"
                                                         : "shard %s is lost or unfinished",
                                       lost));
    add_obstacle(list, gate->suites_without_base, "there is no baseline");
    add_part(list, MAX(gate->failed, gate->cases[VERDICT_BROKEN] + gate->problems[VERDICT_BROKEN]),
             "broken");
    add_part(list, gate->cases[VERDICT_MISSING], "missing");
    add_obstacle(
        list, gate->other_outputs,
        intern_printf("the output of %s changed", text_count(gate->other_outputs, "case")));
    add_part(list,
             gate->cases[VERDICT_INCOMPARABLE] + gate->problems[VERDICT_INCOMPARABLE] -
                 gate->other_outputs,
             "incomparable");
    add_part(list, gate->too_uncertain, "inconclusive, and may be much slower");
    if (gate->uncompared_suite && !gate->nothing_done)
        add_obstacle(list, true,
                     intern_printf("nothing of %s was compared", gate->uncompared_suite));
    add_obstacle(list, gate->nothing_done && !list->len,
                 summary->run->versus == VERSUS_NOTHING ? "no case ran" : "nothing was compared");
    return intern(list->str);
}

static const char *regression_headline(const Summary *summary) {
    const Gate *gate = &summary->gate;
    guint cases = gate->cases[VERDICT_REGRESSED], problems = gate->problems[VERDICT_REGRESSED];
    g_autoptr(GString) text = g_string_new(NULL);
    if (summary->run->job == JOB_BUILD)
        return intern_printf("%u of %s spill more than before.", cases,
                             text_count(summary->run->comparisons->len, "case"));
    if (cases)
        g_string_append_printf(text, "%u of %s%s", cases,
                               text_count(summary->run->comparisons->len, "case"),
                               problems ? " and the" : "");
    if (problems)
        g_string_append_printf(text, "%s best config of %s", cases ? "" : "The",
                               text_count(problems, "problem"));
    g_string_append_printf(text, " regressed, %s %.1f%%",
                           cases + problems > 1 ? "the worst by" : "by",
                           ((Comparison *)summary->regressions->pdata[0])->change_pct);
    if (gate->environment == cases + problems)
        g_string_append(text, ", because of the driver or the runtime");
    const char *also = obstacles(summary);
    return intern_printf("%s%s%s.", text->str, *also ? "; " : "", also);
}

// A bound is rounded up.
static const char *bound_in_percent(const Bound *bound) {
    double step = bound->most_pct < 10 ? 0.1 : 1;
    return intern_printf("%.*f%%", step < 1, step * ceil(bound->most_pct / step - 1e-9));
}

static const char *bound_in_time(const Bound *bound) {
    double step = pow(10, floor(log10(fmax(bound->most_ns, 10))) - 1);
    return text_duration(step * ceil(bound->most_ns / step));
}

// What a pass claims. Stored times and the timer's floor allow less, so each has its own bound.
static const char *bounds_claimed(const Gate *gate) {
    const struct {
        const Bound *bound;
        const char *which, *most;
    } kinds[] = {
        {&gate->paired_bound, NULL, bound_in_percent(&gate->paired_bound)},
        {&gate->stored_bound, "by stored times", bound_in_percent(&gate->stored_bound)},
        {&gate->floor_bound, "at the timer's floor", bound_in_time(&gate->floor_bound)},
    };
    g_autoptr(GString) text = g_string_new(NULL);
    const char *joint = ", except";
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const Bound *bound = kinds[i].bound;
        if (bound->most_pct <= 0)
            continue;
        if (text->len) {
            g_string_append_printf(text, "%s %u %s (no more than %s)", joint, bound->count,
                                   kinds[i].which, kinds[i].most);
            joint = " and";
        } else {
            g_string_printf(text, "No case is more than %s slower", kinds[i].most);
            if (kinds[i].which)
                g_string_append_printf(text, " (%u %s)", bound->count, kinds[i].which);
        }
    }
    return text->len ? intern(text->str) : "No case is slower";
}

static const char *passing_headline(const Summary *summary) {
    const Gate *gate = &summary->gate;
    guint added = gate->cases[VERDICT_ADDED];
    g_autoptr(GString) text = g_string_new(
        gate->identical == gate->compared ? "No kernel changed" : bounds_claimed(gate));
    g_string_append_printf(text, ", in %s", text_count(gate->compared, "comparison"));
    if (summary->improvements->len)
        g_string_append_printf(text, "; %u improved", summary->improvements->len);
    if (added)
        g_string_append_printf(text, "; %s had no old side", text_count(added, "case"));
    return intern_printf("%s.", text->str);
}

static const char *verdict_sentence(const Summary *summary) {
    const Gate *gate = &summary->gate;
    const Run *run = summary->run;
    if (gate->exit_code == EXIT_REGRESSED)
        return regression_headline(summary);
    if (gate->exit_code != EXIT_PASSED)
        return intern_printf("The gate cannot pass: %s.", obstacles(summary));
    if (gate->compared && run->job == JOB_BUILD)
        return intern_printf("No new spills in %s. Nothing was timed.",
                             text_count(gate->compared, "comparison"));
    if (gate->compared)
        return passing_headline(summary);
    if (run->tunes) {
        guint problems = 0;
        FOR_EACH (Result, result, run->results)
            problems += result->is_best;
        return intern_printf("Tuned %s, from %s.", text_count(problems, "problem"),
                             text_count(gate->statuses[STATUS_OK], "case"));
    }
    if (run->job == JOB_BUILD)
        return intern_printf("Built %s.", text_count(gate->statuses[STATUS_BUILT], "case"));
    return intern_printf(run->job == JOB_CHECK ? "Checked %s, with no timing." : "Measured %s.",
                         text_count(gate->statuses[STATUS_OK], "case"));
}

static const char *side_with_parameters(const char *software, const char *parameters) {
    return software ? intern_printf("%s, with %s", software, parameters) : parameters;
}

// Under --against-set nothing else says what was compared. Suites that agree are named once.
static const char *sides_sentences(const Run *run) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    FOR_EACH (const SuiteInfo, suite, run->suites) {
        if (!suite->parameters || !suite->base_parameters)
            continue;
        const char *sentence = intern_printf(
            " New: %s. Old: %s.", side_with_parameters(suite->software, suite->parameters),
            side_with_parameters(suite->base_software, suite->base_parameters));
        if (g_hash_table_add(said, (char *)sentence))
            g_string_append(text, sentence);
    }
    return intern(text->str);
}

const char *summary_headline(const Summary *summary) {
    return intern_printf("%s%s", verdict_sentence(summary), sides_sentences(summary->run));
}
