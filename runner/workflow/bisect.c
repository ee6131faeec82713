#include "workflow/bisect.h"

#include "base/text.h"
#include "judge/gate.h"
#include "pipeline/pipeline.h"
#include "report/reports.h"
#include "report/wording.h"
#include "store/run_folder.h"
#include "vcs/git.h"

#include <stdio.h>

typedef struct {
    enum { GOOD, BAD, SKIPPED } finding;
    Comparison worst;
    const char *was; // of the suite, as a case id
    bool is_problem; // the worst is a problem's best config, and not one case
    const char *why_skipped;
} Step;

// A commit whose suite or toolchain does not build is skipped, like one whose kernel does not.
static bool judge_commit(Settings settings, const char *commit, Step *step, GError **error) {
    g_autoptr(GError) unusable = NULL;
    settings.at = commit;
    settings.out = intern_printf("%s/%.12s", settings.out, commit);
    g_autoptr(Session) session = session_open(&settings, &unusable);
    if (!session) {
        *step = (Step){.finding = SKIPPED, .why_skipped = intern(unusable->message)};
        return true;
    }
    if (!pipeline_run(session, error) || !run_save(session->run, error))
        return false;
    g_autoptr(Summary) summary = summary_new(session->run);
    const Gate *gate = &summary->gate;
    const Sweep *sweep = session->sweeps->pdata[0];
    if (summary->regressions->len)
        *step = (Step){.finding = BAD,
                       .worst = *(Comparison *)summary->regressions->pdata[0],
                       .was = sweep->suite->info.was,
                       .is_problem = g_ptr_array_find(session->run->problems,
                                                      summary->regressions->pdata[0], NULL)};
    else if (gate->exit_code == EXIT_PASSED && !summary->troubles->len)
        *step = (Step){.finding = GOOD};
    else
        *step = (Step){.finding = SKIPPED,
                       .why_skipped =
                           !sweep->old_suite        ? "the good revision does not have the suite"
                           : summary->troubles->len ? ((Trouble *)summary->troubles->pdata[0])->note
                                                    : summary->headline};
    return write_reports(summary, false, error);
}

static void print_step(const char *top, const char *commit, const Step *step) {
    const char *finding = step->finding == GOOD ? "good"
                          : step->finding == BAD
                              ? intern_printf("bad, %s", words_change(step->worst.change_pct))
                              : intern_printf("skipped: %s", text_error_line(step->why_skipped));
    printf("%s: %s\n", text_printable(git_summary(top, commit)), text_printable(finding));
    fflush(stdout);
}

// The next commit to try, or NULL. The others that are left have been skipped.
static const char *next_commit(char **candidates, const Bisection *found, GHashTable *skipped) {
    g_ptr_array_set_size(found->skipped, 0);
    for (; *candidates; candidates++) {
        const char *commit = intern(*candidates);
        if (g_hash_table_contains(skipped, commit))
            g_ptr_array_add(found->skipped, (char *)commit);
        else if (commit != found->first_bad)
            return commit;
    }
    return NULL;
}

static bool narrow(const Settings *settings, Bisection *found, GError **error) {
    g_autoptr(GPtrArray) goods = g_ptr_array_new();
    g_autoptr(GHashTable) skipped = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(goods, (char *)settings->against);
    for (;;) {
        g_auto(GStrv) candidates = git_bisection(found->top, found->first_bad, goods, error);
        const char *commit = candidates ? next_commit(candidates, found, skipped) : NULL;
        Step step;
        if (!commit || !judge_commit(*settings, commit, &step, error))
            return !*error;
        print_step(found->top, commit, &step);
        if (step.finding == GOOD) {
            g_ptr_array_add(goods, (char *)commit);
        } else if (step.finding == SKIPPED) {
            g_hash_table_add(skipped, (char *)commit);
        } else {
            found->first_bad = commit;
            found->change_pct = step.worst.change_pct;
        }
    }
}

// Selects the worst case in earlier commits too, where it lacks the names that `was` speaks of.
static const char *filter_for(const Step *step, const char *asked) {
    g_autoptr(Values) values = values_parse(step->worst.key.id, NULL);
    g_autoptr(Values) was = values_parse(step->was ? step->was : "", NULL);
    g_autoptr(GString) filter = g_string_new(NULL);
    for (guint i = 0; i < values->len; i++) {
        const NamedValue *value = values_at(values, i);
        g_autoptr(GString) test = g_string_new(NULL);
        value_format(value, test);
        g_string_append_printf(
            filter, values_get(was, value->name) == value->text ? "(%s or not %s~*) " : "%s ",
            test->str, value->name);
    }
    if (asked && step->is_problem)
        g_string_append_printf(filter, "(%s)", asked);
    return intern(g_strchomp(filter->str));
}

bool bisect(const Settings *asked, const char *good, const char *bad, Bisection *found,
            GError **error) {
    Settings settings = *asked;
    settings.quiet = true;
    found->top = git_top(settings.suites[0], error);
    const char *last = found->top ? git_commit(found->top, bad, error) : NULL;
    settings.against = last ? git_commit(found->top, good, error) : NULL;
    if (!settings.against)
        return false;
    if (settings.against == last || !git_is_ancestor(found->top, settings.against, last))
        return fail(error, "--good %s must be an earlier commit in the history of --bad %s", good,
                    bad);
    Step step;
    settings.out = settings.out ? settings.out : run_folder_fresh(error);
    if (!settings.out || !judge_commit(settings, last, &step, error))
        return false;
    if (step.finding == SKIPPED)
        return fail(error, "%s cannot be compared with %s: %s", bad, good, step.why_skipped);
    print_step(found->top, last, &step);
    if (step.finding == GOOD)
        return true;

    // From here on only the worst case is followed: others may have slowed in other commits.
    found->first_bad = last;
    found->change_pct = step.worst.change_pct;
    found->case_id = step.worst.key.id;
    settings.filter = filter_for(&step, asked->filter);
    settings.filter_may_name_more = true;
    found->runs = settings.out;
    return narrow(&settings, found, error);
}
