// The gate and the verdicts on problems, from rows that are made up. No clock is read.
#include "judge/gate.h"
#include "judge/problem.h"
#include "judge/saved.h"

static CaseKey key_of(const char *id) {
    g_autoptr(Values) values = values_parse(id, NULL);
    return case_key_new(intern("demo"), values, names_parse("tile"));
}

static Run *empty_run(void) {
    Run *run = run_new("folder");
    run->complete = true;
    run->versus = VERSUS_BASELINE;
    run_add_suite(run, &(SuiteInfo){.name = intern("demo"),
                                    .config_names = names_parse("tile"),
                                    .base = "baseline"});
    run_add_environment(run, &(Environment){.kind = intern("cpu"), .model = intern("made up")});
    return run;
}

static Result *add_result(Run *run, const char *id, double ns) {
    CaseKey key = key_of(id);
    Result *result = result_new(&key);
    result->time = (Timing){ns, ns, ns, ENOUGH_LAUNCHES};
    result->threshold_pct = 3;
    result->resolution_ns = 0;
    result->environment = run_first_environment(run)->id;
    g_ptr_array_add(run->results, result);
    return result;
}

static Comparison *add_verdict(Run *run, Verdict verdict) {
    const Result *result = add_result(run, intern_printf("n=%u", run->results->len), 100);
    Comparison *comparison = comparison_new(&result->key);
    bool is_timed = verdict == VERDICT_REGRESSED || verdict == VERDICT_INCONCLUSIVE ||
                    verdict == VERDICT_IMPROVED || verdict == VERDICT_UNCHANGED;
    comparison->verdict = verdict;
    comparison->method = is_timed ? METHOD_PAIRED : METHOD_NONE;
    g_ptr_array_add(run->comparisons, comparison);
    return comparison;
}

// As docs/verdicts.md has them, beside a case that is unchanged.
static const ExitCode EXIT_CODES[VERDICT_COUNT] = {
    [VERDICT_REGRESSED] = EXIT_REGRESSED,
    [VERDICT_BROKEN] = EXIT_CANNOT_SAY,
    [VERDICT_MISSING] = EXIT_CANNOT_SAY,
    [VERDICT_INCOMPARABLE] = EXIT_CANNOT_SAY,
};

// A regression wins over all else, no case hides another, and a known failure counts for nothing.
static void any_mix_of_verdicts(void) {
    enum { MIXES = 2000, MOST_CASES = 6 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int mix = 0; mix < MIXES; mix++) {
        g_autoptr(Run) run = empty_run();
        add_verdict(run, VERDICT_UNCHANGED);
        ExitCode expected = EXIT_PASSED;
        for (int cases = g_rand_int_range(random, 0, MOST_CASES); cases > 0; cases--) {
            Comparison *comparison =
                add_verdict(run, (Verdict)g_rand_int_range(random, 0, VERDICT_COUNT));
            if (g_rand_boolean(random))
                comparison->known_failure = "known";
            else if (expected != EXIT_REGRESSED && EXIT_CODES[comparison->verdict] != EXIT_PASSED)
                expected = EXIT_CODES[comparison->verdict];
        }
        g_assert_cmpint(gate_of(run).exit_code, ==, expected);
    }
}

static void green_is_a_claim(void) {
    g_autoptr(Run) run = empty_run();
    add_verdict(run, VERDICT_ADDED);
    g_assert_true(gate_of(run).nothing_done);
    Comparison *undecided = add_verdict(run, VERDICT_INCONCLUSIVE);
    undecided->change_high_pct = 7;
    g_assert_cmpint(gate_of(run).exit_code, ==, EXIT_PASSED);
    g_assert_cmpfloat(gate_of(run).paired_bound.most_pct, ==, 7);

    bool *const obstacles[] = {&undecided->too_uncertain, &run->complete};
    for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++) {
        *obstacles[i] = !*obstacles[i];
        g_assert_cmpint(gate_of(run).exit_code, ==, EXIT_CANNOT_SAY);
        *obstacles[i] = !*obstacles[i];
    }
    run_suite(run, intern("demo"))->base = NULL;
    g_assert_cmpint(gate_of(run).exit_code, ==, EXIT_CANNOT_SAY);
}

// The times of tile=1, 2 and 3. Zero is a config that the side lacks.
typedef double ConfigTimes[3];

static Run *run_of(const ConfigTimes times) {
    Run *run = empty_run();
    for (int i = 0; i < 3; i++)
        if (times[i] > 0)
            add_result(run, intern_printf("n=1 tile=%d", i + 1), times[i]);
    return run;
}

static void a_problem_is_its_best_config(void) {
    static const struct {
        ConfigTimes old, fresh;
        Verdict verdict;
        Cause cause;
    } CASES[] = {
        {{100, 200}, {100, 200}, VERDICT_UNCHANGED, CAUSE_NONE},
        {{100, 200}, {100, 900}, VERDICT_UNCHANGED, CAUSE_NONE}, // a loser has slowed
        {{100, 200}, {0, 200}, VERDICT_REGRESSED, CAUSE_CONFIG}, // the best was dropped
        {{100}, {0, 0, 200}, VERDICT_REGRESSED, CAUSE_CONFIG},   // and another took its place
        {{100, 200}, {150, 200}, VERDICT_REGRESSED, CAUSE_KERNEL},
        {{100, 200}, {900, 400}, VERDICT_REGRESSED, CAUSE_KERNEL}, // both have slowed
        {{100, 200}, {100, 200, 50}, VERDICT_IMPROVED, CAUSE_CONFIG},
        {{100, 101}, {101, 100}, VERDICT_UNCHANGED, CAUSE_NONE}, // close ones have changed places
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Run) old = run_of(CASES[i].old);
        g_autoptr(Run) fresh = run_of(CASES[i].fresh);
        g_assert_true(judge_saved_runs(old, fresh, NULL, NAN, NULL));
        const Comparison *problem = fresh->problems->pdata[0];
        g_assert_cmpint(problem->verdict, ==, CASES[i].verdict);
        g_assert_cmpint(problem->cause, ==, CASES[i].cause);
        if (problem->verdict == VERDICT_REGRESSED)
            g_assert_cmpint(gate_of(fresh).exit_code, ==, EXIT_REGRESSED);
    }
}

static void only_close_configs_contend(void) {
    g_autoptr(Run) run = run_of((ConfigTimes){100, 119, 121});
    g_assert_cmpuint(problem_contenders(run->results), ==, 2);
}

static void a_second_timing_decides(void) {
    Comparison first = {.verdict = VERDICT_REGRESSED,
                        .method = METHOD_PAIRED,
                        .base = {100},
                        .new_ns = 110,
                        .change_pct = 10,
                        .threshold_pct = 3};
    Comparison again = first;
    again.new_ns = 120;
    g_assert_cmpfloat_with_epsilon(judge_again(&first, &again).change_pct, 15, 1e-9);
    again.verdict = VERDICT_UNCHANGED;
    g_assert_cmpint(judge_again(&first, &again).verdict, ==, VERDICT_UNCHANGED);
    again.verdict = VERDICT_IMPROVED;
    g_assert_cmpint(judge_again(&first, &again).verdict, ==, VERDICT_INCONCLUSIVE);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/gate/mixes", any_mix_of_verdicts);
    g_test_add_func("/gate/claim", green_is_a_claim);
    g_test_add_func("/problem/best", a_problem_is_its_best_config);
    g_test_add_func("/problem/contenders", only_close_configs_contend);
    g_test_add_func("/verdict/again", a_second_timing_decides);
    return g_test_run();
}
