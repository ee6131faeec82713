#include "workflow/bisect.h"

#include "base/text.h"
#include "execute/probe.h"
#include "store/run_folder.h"
#include "vcs/git.h"
#include "vcs/repository.h"
#include "workflow/bisect_trial.h"

#include <stdio.h>

static const char *report_of(const Attempt *attempt) {
    return attempt->summary ? path_join(attempt->settings.out, "report.html") : NULL;
}

static void print_step(const Bisection *found, const char *commit, Trial step) {
    bool is_speed_up = found->sought == SOUGHT_SPEED_UP;
    const char *finding = is_speed_up ? "not faster" : "good";
    if (step.finding == SKIPPED)
        finding = intern_printf("skipped: %s", text_error_line(step.words));
    else if (step.finding == AFTER_CHANGE)
        finding = intern_printf("%s%s", is_speed_up ? "" : "bad, ", text_error_line(step.words));
    printf("%s: %s\n", text_printable(git_summary(found->top, commit)), text_printable(finding));
    fflush(stdout);
}

// Prints the step, and keeps it if it shows the change.
static void note_step(Bisection *found, const char *commit, const char *report, Trial step) {
    print_step(found, commit, step);
    if (step.finding == AFTER_CHANGE) {
        found->first = commit;
        found->change = text_error_line(step.words);
        found->report = report;
    }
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

// What is known of the commits between the two ends.
typedef struct {
    const Settings *settings;
    const Target *target;
    Bisection *found;
    GHashTable *descendants; // of --good
    GHashTable *skipped;
    GHashTable *working_forks;  // whether each that has been tried is free of the breakage
    GHashTable *code_by_commit; // of each that has been tried
} Search;

// The next commit to try, or NULL. The others that are left have been skipped.
//
// A branch that forked before --good is searched only once its merge is suspected. Its last commit
// comes first, since the branch may have undone a change of its own.
static const char *next_commit(const Search *search, char **candidates) {
    Bisection *found = search->found;
    bool is_entering = g_hash_table_contains(search->descendants, found->first);
    g_auto(GStrv) parents = git_parents(found->top, found->first);
    const char *in_branch = NULL;
    g_ptr_array_set_size(found->skipped, 0);
    for (; *candidates; candidates++) {
        const char *commit = intern(*candidates);
        if (commit == found->first)
            continue;
        if (g_hash_table_contains(search->skipped, commit))
            g_ptr_array_add(found->skipped, (char *)commit);
        else if (g_hash_table_contains(search->descendants, commit))
            return commit;
        else if (!in_branch ||
                 (is_entering && g_strv_contains((const char *const *)parents, commit)))
            in_branch = commit;
    }
    return in_branch;
}

// A branch may only lack a repair that --good has.
static bool skip_if_forked_broken(const Search *search, const char *fork, Trial *step,
                                  GError **error) {
    if (!g_hash_table_contains(search->working_forks, fork)) {
        g_autoptr(Attempt) attempt = attempt_commit(search->settings, fork, error);
        if (!attempt)
            return false;
        bool works = judge_attempt(attempt, search->target).finding == BEFORE_CHANGE;
        g_hash_table_insert(search->working_forks, (char *)fork, works ? (char *)fork : NULL);
    }
    if (!g_hash_table_lookup(search->working_forks, fork))
        *step = (Trial){SKIPPED, intern_printf("it forked from %.10s, which is broken too", fork)};
    return true;
}

// A commit lacks what --good gained after their histories forked, so its time and its output are
// held against the fork's. Prints the step, and gives the commit's code.
static bool try_commit(const Search *search, const char *commit, const char *fork, Trial *step,
                       const char **code, GError **error) {
    const Target *target = search->target;
    bool is_relative = target->sought != SOUGHT_BREAKAGE || target->breakage == BREAKAGE_OF_OUTPUT;
    Settings settings = *search->settings;
    settings.against = is_relative ? fork : settings.against;
    g_autoptr(Attempt) attempt = attempt_commit(&settings, commit, error);
    if (!attempt)
        return false;
    *step = judge_attempt(attempt, target);
    *code = code_of(attempt, NULL);
    const char *report = report_of(attempt);
    // It must let go of the device before the fork is run.
    g_clear_pointer(&attempt, attempt_free);
    if (step->finding == AFTER_CHANGE && settings.against != fork &&
        !skip_if_forked_broken(search, fork, step, error))
        return false;
    if (step->finding == SKIPPED)
        *code = NULL;
    note_step(search->found, commit, report, *step);
    return true;
}

// Gives a later commit that works, of a few that are spread from the suspect to --bad.
// A wrong answer or a crash does not show whether it is the one that --bad has, as an error does.
static const char *find_repair(const Search *search, const char *bad, GError **error) {
    enum { MOST_TRIED = 6 };
    const Bisection *found = search->found;
    Breakage breakage = search->target->breakage;
    if (breakage != BREAKAGE_OF_RUN && breakage != BREAKAGE_OF_OUTPUT)
        return NULL;
    g_auto(GStrv) later = git_descendants(found->top, found->first, bad, error);
    g_autoptr(GPtrArray) untried = g_ptr_array_new();
    for (char **each = later; each && *each; each++) {
        const char *commit = intern(*each);
        if (commit != bad && g_hash_table_contains(search->descendants, commit) &&
            !g_hash_table_contains(search->code_by_commit, commit))
            g_ptr_array_add(untried, (char *)commit);
    }
    guint count = MIN(untried->len, MOST_TRIED);
    for (guint i = 0; i < count; i++) {
        const char *commit = untried->pdata[(2 * i + 1) * untried->len / (2 * count)];
        g_autoptr(Attempt) attempt = attempt_commit(search->settings, commit, error);
        if (!attempt)
            return NULL;
        Trial step = judge_attempt(attempt, search->target);
        print_step(found, commit, step);
        g_hash_table_insert(search->code_by_commit, (char *)commit, NULL);
        if (step.finding == BEFORE_CHANGE)
            return commit;
    }
    return NULL;
}

// Halves the commits between `goods` and the first that is known to have the change.
static bool halve(const Search *search, GPtrArray *goods, GError **error) {
    Bisection *found = search->found;
    g_autoptr(GHashTable) changed_code = g_hash_table_new(NULL, NULL);
    g_hash_table_add(changed_code, (char *)search->target->code);
    for (;;) {
        g_auto(GStrv) candidates = git_bisection(found->top, found->first, goods, error);
        const char *commit = candidates ? next_commit(search, candidates) : NULL;
        if (!commit)
            return !*error;
        // An unrelated history has nothing to be compared with, so its merge answers for it.
        const char *fork = git_merge_base(found->top, search->settings->against, commit);
        const char *code = NULL;
        Trial step = {BEFORE_CHANGE};
        if (fork && !try_commit(search, commit, fork, &step, &code, error))
            return false;
        g_hash_table_insert(search->code_by_commit, (char *)commit, (char *)code);
        if (step.finding == BEFORE_CHANGE)
            g_ptr_array_add(goods, (char *)commit);
        else if (step.finding == SKIPPED)
            g_hash_table_add(search->skipped, (char *)commit);
        else
            g_hash_table_add(changed_code, (char *)code);
        correct_goods(goods, search->code_by_commit, changed_code, found);
    }
}

static bool narrow(const Settings *settings, const Target *target, Bisection *found,
                   GError **error) {
    const Bisection at_bad = *found;
    g_auto(GStrv) later = git_descendants(found->top, settings->against, found->first, error);
    if (!later)
        return false;
    g_autoptr(GHashTable) descendants = g_hash_table_new(NULL, NULL);
    for (char **commit = later; *commit; commit++)
        g_hash_table_add(descendants, (char *)intern(*commit));
    g_autoptr(GPtrArray) goods = g_ptr_array_new();
    g_autoptr(GHashTable) skipped = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) working_forks = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) code_by_commit = g_hash_table_new(NULL, NULL);
    Search search = {settings, target, found, descendants, skipped, working_forks, code_by_commit};
    const char *good = settings->against;
    while (good) {
        *found = at_bad;
        g_ptr_array_add(goods, (char *)good);
        good = halve(&search, goods, error) ? find_repair(&search, at_bad.first, error) : NULL;
    }
    return !*error;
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
        note_step(found, commit, report_of(last), step);
        return true;
    }

    // From here on only one case is followed: others may have changed in other commits.
    const Target *target = &g_array_index(targets, Target, 0);
    const Comparison *followed = target->comparison;
    found->sought = target->sought;
    print_choice(targets);
    Trial step = judge_attempt(last, target);
    if (followed) {
        found->case_id = followed->key.id;
        step.words = target->sought == SOUGHT_BREAKAGE ? followed->note : step.words;
        settings.filter = filter_for(last->session->run, followed, asked->filter);
        settings.filter_may_name_more = true;
    }
    note_step(found, commit, report_of(last), step);
    Target lasting = {target->sought, target->breakage, .code = code_of(last, found->case_id),
                      .error = step.words};
    // Its workers and its hold on the device must not last through the other steps.
    g_clear_pointer(&last, attempt_free);
    return narrow(&settings, &lasting, found, error);
}
