// junit.xml. It has a failure or an error exactly when the gate does not pass.
#include "judge/problem.h"
#include "report/markup.h"
#include "report/reports.h"
#include "report/wording.h"

typedef enum { PASSED, FAILURE, ERROR, SKIPPED, OUTCOME_KINDS } TestOutcome;

typedef struct {
    GString *body;
    guint counts[OUTCOME_KINDS];
} TestSuite;

static void add_test(TestSuite *suite, const char *group, const char *name, double ns,
                     TestOutcome outcome, const char *message) {
    static const char *const ELEMENTS[] = {
        [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    suite->counts[outcome]++;
    markup(suite->body, "    <testcase classname=\"%s\" name=\"%s\" time=\"%s\"", group, name,
           g_ascii_formatd(seconds, sizeof seconds, "%.9f", isnan(ns) ? 0 : ns / 1e9));
    if (outcome == PASSED)
        g_string_append(suite->body, "/>\n");
    else
        markup(suite->body, "><%s message=\"%s\">%s</%s></testcase>\n", ELEMENTS[outcome], message,
               outcome == SKIPPED ? "" : message, ELEMENTS[outcome]);
}

static void add_comparison(TestSuite *suite, const Comparison *each, const char *name) {
    static const TestOutcome OUTCOMES[VERDICT_COUNT] = {
        [VERDICT_REGRESSED] = FAILURE,    [VERDICT_BROKEN] = ERROR,
        [VERDICT_MISSING] = ERROR,        [VERDICT_INCOMPARABLE] = ERROR,
        [VERDICT_INCONCLUSIVE] = SKIPPED, [VERDICT_REMOVED] = SKIPPED,
    };
    TestOutcome outcome = each->too_uncertain ? ERROR : OUTCOMES[each->verdict];
    const char *message = NULL;
    if (outcome != PASSED && each->known_failure)
        message = intern_printf("known failure: %s", each->known_failure);
    else if (outcome != PASSED && (each->method == METHOD_NONE || each->cause == CAUSE_OUTPUT))
        message =
            intern_printf("%s: %s", VERDICT_NAMES[each->verdict], each->note ? each->note : "");
    else if (outcome != PASSED)
        message = intern_printf("%s: %s %s, %s %s", VERDICT_NAMES[each->verdict],
                                words_change(each->change_pct), words_interval(each),
                                words_times(each), words_cause(each));
    add_test(suite, each->key.suite, name, each->new_ns,
             outcome != PASSED && each->known_failure ? SKIPPED : outcome, message);
}

static void add_result(TestSuite *suite, const Result *result) {
    TestOutcome outcome = result->status <= STATUS_BUILT                                ? PASSED
                          : status_is_failure(result->status) && !result->known_failure ? ERROR
                                                                                        : SKIPPED;
    add_test(suite, result->key.suite, result->key.id, result->time.ns, outcome,
             outcome == PASSED ? NULL
                               : intern_printf("%s: %s", STATUS_NAMES[result->status],
                                               result->note ? result->note : ""));
}

GString *report_junit(const Summary *summary) {
    const Run *run = summary->run;
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GHashTable) compared = rows_by_case(run->comparisons);
    TestSuite suite = {body, {0}};
    ExitCode exit_code = summary->gate.exit_code;
    add_test(&suite, "perfsweep", "gate", NAN,
             exit_code == EXIT_PASSED      ? PASSED
             : exit_code == EXIT_REGRESSED ? FAILURE
                                           : ERROR,
             summary->headline);
    FOR_EACH (Comparison, each, run->comparisons)
        add_comparison(&suite, each, each->key.id);
    FOR_EACH (Comparison, each, run->problems)
        if (problem_is_own_comparison(each))
            add_comparison(&suite, each, intern_printf("best of %s", each->key.id));
    FOR_EACH (Result, result, run->results)
        if (!g_hash_table_contains(compared, result))
            add_result(&suite, result);

    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    const guint *counts = suite.counts;
    g_string_append_printf(out,
                           "  <testsuite name=\"perfsweep\" tests=\"%u\" failures=\"%u\" "
                           "errors=\"%u\" skipped=\"%u\">\n",
                           counts[PASSED] + counts[FAILURE] + counts[ERROR] + counts[SKIPPED],
                           counts[FAILURE], counts[ERROR], counts[SKIPPED]);
    return g_string_append(g_string_append_len(out, body->str, (gssize)body->len),
                           "  </testsuite>\n</testsuites>\n");
}
