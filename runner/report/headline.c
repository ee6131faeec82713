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
    add_part(list, gate->cases[VERDICT_INCOMPARABLE] + gate->problems[VERDICT_INCOMPARABLE],
             "incomparable");
    add_part(list,
             gate->too_many_inconclusive
                 ? gate->cases[VERDICT_INCONCLUSIVE] + gate->problems[VERDICT_INCONCLUSIVE]
                 : 0,
             "inconclusive");
    if (gate->renamed_suite && !gate->nothing_done)
        add_obstacle(list, true, intern_printf("nothing of %s was compared", gate->renamed_suite));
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

const char *summary_headline(const Summary *summary) {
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
        return intern_printf("No regressions in %s%s.", text_count(gate->compared, "comparison"),
                             summary->improvements->len
                                 ? intern_printf("; %u improved", summary->improvements->len)
                                 : "");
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
