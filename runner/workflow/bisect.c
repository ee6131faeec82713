#include "workflow/bisect.h"

#include "base/text.h"
#include "execute/probe.h"
#include "judge/gate.h"
#include "pipeline/pipeline.h"
#include "report/reports.h"
#include "report/wording.h"
#include "store/run_folder.h"
#include "vcs/git.h"
#include "vcs/repository.h"

#include <stdio.h>

// A commit that is broken in one way says nothing of when another way began.
typedef enum {
    BREAKAGE_NONE,
    BREAKAGE_OF_SUITE, // it does not load, or its `prepare` step fails
    BREAKAGE_OF_BUILD,
    BREAKAGE_OF_RUN,
    BREAKAGE_OF_OUTPUT, // which differs from the good commit's, with no reference to say more
} Breakage;

// One commit, run beside the good one.
typedef struct {
    Settings settings;
    Session *session;
    Summary *summary;
    const char *unusable; // why there is no session
} Attempt;

// What is followed through the history.
typedef struct {
    Sought sought;
    Breakage breakage;
    const Comparison *comparison; // as --bad has it; NULL if the whole suite is broken
    const char *code;             // that it has there
} Target;

typedef struct {
    enum { BEFORE_CHANGE, AFTER_CHANGE, SKIPPED } finding;
    const char *words; // the change, or why the commit is skipped
} Trial;

static void attempt_free(Attempt *attempt) {
    g_clear_pointer(&attempt->summary, summary_free);
    g_clear_pointer(&attempt->session, session_free);
    g_free(attempt);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attempt, attempt_free)

static Attempt *attempt_commit(const Settings *settings, const char *commit, GError **error) {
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

static Breakage breakage_of(const Summary *summary, const Comparison *comparison) {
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
    const Trouble *gravest = summary->troubles->len ? summary->troubles->pdata[0] : NULL;
    return (Trial){SKIPPED, gravest ? gravest->note : summary->headline};
}

static Trial judge_breakage(const Attempt *attempt, Breakage sought) {
    const Summary *summary = attempt->summary;
    if (sought == BREAKAGE_OF_SUITE)
        return (Trial){summary ? BEFORE_CHANGE : AFTER_CHANGE, attempt->unusable};
    if (!summary)
        return skipped_step(attempt);
    FOR_EACH (const Comparison, comparison, summary->run->comparisons)
        if (breakage_of(summary, comparison) == sought)
            return (Trial){AFTER_CHANGE, comparison->note};
    return summary->gate.statuses[STATUS_OK] ? (Trial){BEFORE_CHANGE} : skipped_step(attempt);
}

static Trial judge_time(const Attempt *attempt, Sought sought) {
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

static Trial judge(const Attempt *attempt, const Target *target) {
    return target->sought == SOUGHT_BREAKAGE ? judge_breakage(attempt, target->breakage)
                                             : judge_time(attempt, target->sought);
}

// Prints the step, and keeps it if it shows the change.
static void note_step(Bisection *found, const Attempt *attempt, Trial step) {
    bool is_speed_up = found->sought == SOUGHT_SPEED_UP;
    const char *commit = attempt->settings.at, *finding = is_speed_up ? "not faster" : "good";
    if (step.finding == SKIPPED) {
        finding = intern_printf("skipped: %s", text_error_line(step.words));
    } else if (step.finding == AFTER_CHANGE) {
        found->first = commit;
        found->change = text_error_line(step.words);
        found->report = attempt->summary ? path_join(attempt->settings.out, "report.html") : NULL;
        finding = is_speed_up ? found->change : intern_printf("bad, %s", found->change);
    }
    printf("%s: %s\n", text_printable(git_summary(found->top, commit)), text_printable(finding));
    fflush(stdout);
}

// The next commit to try, or NULL. The others that are left have been skipped.
static const char *next_commit(char **candidates, const Bisection *found, GHashTable *skipped) {
    g_ptr_array_set_size(found->skipped, 0);
    for (; *candidates; candidates++) {
        const char *commit = intern(*candidates);
        if (g_hash_table_contains(skipped, commit))
            g_ptr_array_add(found->skipped, (char *)commit);
        else if (commit != found->first)
            return commit;
    }
    return NULL;
}

// Names the kernels that the commit ran, for one case or for all. NULL if one was not captured.
static const char *code_of(const Attempt *attempt, const char *case_id) {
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
    return code->len ? intern(code->str) : NULL;
}

// A busy machine can hide a change for one step, and the search would then end at a commit that
// left the code alone. So a change that has been seen holds for each commit with that code.
static void correct_goods(GPtrArray *goods, GHashTable *code_by_commit, GHashTable *changed_code,
                          Bisection *found) {
    for (guint i = goods->len; i-- > 0;) {
        const char *commit = goods->pdata[i], *code = g_hash_table_lookup(code_by_commit, commit);
        if (!code || !g_hash_table_contains(changed_code, code))
            continue;
        g_ptr_array_remove_index(goods, i);
        printf("%s: has the change after all, since a commit with the same code showed it\n",
               text_printable(git_summary(found->top, commit)));
        if (git_is_ancestor(found->top, commit, found->first))
            found->first = commit;
    }
}

static bool narrow(const Settings *settings, const Target *target, Bisection *found,
                   GError **error) {
    g_autoptr(GPtrArray) goods = g_ptr_array_new();
    g_autoptr(GHashTable) skipped = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) code_by_commit = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) changed_code = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(goods, (char *)settings->against);
    g_hash_table_add(changed_code, (char *)target->code);
    for (;;) {
        g_auto(GStrv) candidates = git_bisection(found->top, found->first, goods, error);
        const char *commit = candidates ? next_commit(candidates, found, skipped) : NULL;
        g_autoptr(Attempt) attempt = commit ? attempt_commit(settings, commit, error) : NULL;
        if (!attempt)
            return !*error;
        Trial step = judge(attempt, target);
        const char *code = code_of(attempt, NULL);
        note_step(found, attempt, step);
        g_hash_table_insert(code_by_commit, (char *)commit, (char *)code);
        if (step.finding == BEFORE_CHANGE)
            g_ptr_array_add(goods, (char *)commit);
        else if (step.finding == SKIPPED)
            g_hash_table_add(skipped, (char *)commit);
        else
            g_hash_table_add(changed_code, (char *)code);
        correct_goods(goods, code_by_commit, changed_code, found);
    }
}

// Selects the case in earlier commits too, where it lacks the names that `was` speaks of.
static const char *filter_for(const Run *run, const Comparison *followed, const char *asked) {
    const SuiteInfo *suite = run_suite(run, followed->key.suite);
    g_autoptr(Values) values = values_parse(followed->key.id, NULL);
    g_autoptr(Values) was = values_parse(suite->was ? suite->was : "", NULL);
    g_autoptr(GString) filter = g_string_new(NULL);
    for (guint i = 0; i < values->len; i++) {
        const NamedValue *value = values_at(values, i);
        g_autoptr(GString) test = g_string_new(NULL);
        value_format(value, test);
        g_string_append_printf(
            filter, values_get(was, value->name) == value->text ? "(%s or not %s~*) " : "%s ",
            test->str, value->name);
    }
    bool is_problem = g_ptr_array_find(run->problems, followed, NULL);
    if (asked && is_problem)
        g_string_append_printf(filter, "(%s)", asked);
    return intern(g_strchomp(filter->str));
}

// The fault is --bad's own only if the good commit can be run against itself.
static bool add_broken_suite(const Settings *settings, GArray *targets, GError **error) {
    g_autoptr(Attempt) good = attempt_commit(settings, settings->against, error);
    if (good && good->summary && good->summary->gate.statuses[STATUS_OK])
        g_array_append_vals(targets, &(Target){SOUGHT_BREAKAGE, BREAKAGE_OF_SUITE}, 1);
    return good;
}

// A run does not hold the old side's statuses, so the good commit is checked by itself to see which
// of the broken cases worked there.
static bool add_broken_cases(const Settings *settings, const Summary *summary, GArray *targets,
                             GError **error) {
    bool has_breakage = false;
    FOR_EACH (const Comparison, comparison, summary->run->comparisons)
        has_breakage |= breakage_of(summary, comparison) != BREAKAGE_NONE;
    if (!has_breakage)
        return true;
    Settings alone = *settings;
    alone.job = JOB_CHECK;
    alone.against = NULL;
    alone.no_baseline = true;
    alone.filter_may_name_more = true;
    g_autoptr(Attempt) good = attempt_commit(&alone, settings->against, error);
    if (!good || !good->summary)
        return good;
    Run *good_run = good->session->run;
    run_adopt_names(good_run, summary->run->suites->pdata[0]);
    g_autoptr(GHashTable) before = rows_by_case(good_run->results);
    FOR_EACH (const Comparison, comparison, summary->run->comparisons) {
        const Result *result = g_hash_table_lookup(before, comparison);
        Target target = {SOUGHT_BREAKAGE, breakage_of(summary, comparison), comparison};
        if (target.breakage != BREAKAGE_NONE && result && result->status == STATUS_OK)
            g_array_append_val(targets, target);
    }
    return true;
}

// All that differs between the two ends, with the one to follow first. NULL on an error.
static GArray *find_targets(const Settings *settings, const Attempt *last, GError **error) {
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(Target));
    const Summary *summary = last->summary;
    if (!summary)
        return add_broken_suite(settings, targets, error) ? g_steal_pointer(&targets) : NULL;
    FOR_EACH (const Comparison, slower, summary->regressions)
        g_array_append_vals(targets, &(Target){SOUGHT_SLOWDOWN, .comparison = slower}, 1);
    if (!add_broken_cases(settings, summary, targets, error))
        return NULL;
    FOR_EACH (const Comparison, faster, summary->improvements)
        g_array_append_vals(targets, &(Target){SOUGHT_SPEED_UP, .comparison = faster}, 1);
    return g_steal_pointer(&targets);
}

// Names the first of each other kind, with the option that follows it.
static void print_choice(GArray *targets) {
    static const char *const KINDS[] = {[SOUGHT_SLOWDOWN] = "slowdown",
                                        [SOUGHT_BREAKAGE] = "breakage",
                                        [SOUGHT_SPEED_UP] = "speed-up"};
    for (guint i = 0; i < targets->len; i++) {
        const Target *target = &g_array_index(targets, Target, i);
        const char *id =
            target->comparison ? text_printable(target->comparison->key.id) : "the suite";
        if (i == 0)
            printf("Following the %s of %s.\n", KINDS[target->sought], id);
        else if (target->sought != target[-1].sought)
            printf("There is a %s too. To follow that, use --filter %s\n", KINDS[target->sought],
                   text_shell_word(id));
    }
}

static const char *find_checkout(const Settings *settings, GError **error) {
    g_autoptr(Child) worker = NULL;
    g_autoptr(GPtrArray) devices = choose_devices(settings, &worker, error);
    return devices ? repository_find(settings->suites[0], devices->pdata[0], settings, error)
                   : NULL;
}

bool bisect(const Settings *asked, const char *good, const char *bad, Bisection *found,
            GError **error) {
    Settings settings = *asked;
    settings.quiet = true;
    settings.repository = found->top = find_checkout(&settings, error);
    const char *commit = found->top ? git_commit(found->top, bad, error) : NULL;
    settings.against = commit ? git_commit(found->top, good, error) : NULL;
    if (!settings.against)
        return false;
    if (settings.against == commit || !git_is_ancestor(found->top, settings.against, commit))
        return fail(error, "--good %s must be an earlier commit in the history of --bad %s", good,
                    bad);
    settings.out = settings.out ? settings.out : run_folder_fresh(error);
    g_autoptr(Attempt) last = settings.out ? attempt_commit(&settings, commit, error) : NULL;
    g_autoptr(GArray) targets = last ? find_targets(&settings, last, error) : NULL;
    if (!targets)
        return false;
    if (!targets->len) {
        Trial step = judge_time(last, SOUGHT_SLOWDOWN);
        if (step.finding == SKIPPED)
            return fail(error, "%s cannot be compared with %s: %s", bad, good, step.words);
        note_step(found, last, step);
        return true;
    }

    // From here on only one case is followed: others may have changed in other commits.
    const Target *target = &g_array_index(targets, Target, 0);
    const Comparison *followed = target->comparison;
    found->sought = target->sought;
    print_choice(targets);
    Trial step = judge(last, target);
    if (followed) {
        found->case_id = followed->key.id;
        step.words = target->sought == SOUGHT_BREAKAGE ? followed->note : step.words;
        settings.filter = filter_for(last->session->run, followed, asked->filter);
        settings.filter_may_name_more = true;
    }
    note_step(found, last, step);
    Target lasting = {target->sought, target->breakage, .code = code_of(last, found->case_id)};
    // Its workers and its hold on the device must not last through the other steps.
    g_clear_pointer(&last, attempt_free);
    return narrow(&settings, &lasting, found, error);
}
