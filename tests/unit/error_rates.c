// Simulates whole verdicts, with their repeated looks and their confirmation, under the kinds of
// noise that real machines have, and checks the error rates that docs/verdicts.md states.
#include "judge/policy.h"
#include "judge/verdict.h"

static const double BASE_NS = 100000, SAMPLE_S = 4e-4;
static const Allowance ALLOWANCE = {.threshold_pct = 3, .budget_s = 1, .timeout_s = 120};

typedef struct {
    const char *name;
    double spread;                    // of each sample, on a log scale
    double drift;                     // from one sample to the next
    double outlier_share, slow_share; // samples that are 2 to 20 times, and 1.25 times, as long
    double memory;                    // how much of a sample's noise the next one keeps
    double tick_ns;
    int tries; // launches in a round, if more than one
} Noise;

static const Noise NOISES[] = {
    {"normal", .spread = 0.02, .tick_ns = 1},
    {"drift", .spread = 0.01, .drift = 0.002, .tick_ns = 1},
    {"outliers", .spread = 0.01, .outlier_share = 0.07, .tick_ns = 1},
    {"bimodal", .spread = 0.005, .slow_share = 0.3, .tick_ns = 1},
    {"autocorrelated", .spread = 0.05, .memory = 0.95, .tick_ns = 1},
    {"coarse-timer", .spread = 0.005, .tick_ns = 2000},
    {"busy-cpu", .spread = 0.02, .outlier_share = 0.01, .slow_share = 0.1, .tick_ns = 1,
     .tries = 3},
};

typedef struct {
    const Noise *noise;
    GRand *random;
    double state, level;
    int launches;
} Machine;

static double normal(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

static double sample(Machine *machine, double true_ns) {
    const Noise *noise = machine->noise;
    machine->state = noise->memory * machine->state +
                     sqrt(1 - noise->memory * noise->memory) * normal(machine->random);
    machine->level += noise->drift;
    double ns = true_ns * exp(noise->spread * machine->state + 0.2 * sin(machine->level / 0.2));
    ns *= g_rand_double(machine->random) < noise->outlier_share
              ? g_rand_double_range(machine->random, 2, 20)
              : 1;
    ns *= g_rand_double(machine->random) < noise->slow_share ? 1.25 : 1;
    return floor(ns / noise->tick_ns + g_rand_double(machine->random)) * noise->tick_ns;
}

// What was done to the new kernel: `share` of its launches take `change` longer.
typedef struct {
    double change, share;
} Planted;

static void judge_once(Machine *machine, Planted planted, const StopRule *rule,
                       Comparison *comparison) {
    static double old_ns[MOST_TIMED_LAUNCHES], new_ns[MOST_TIMED_LAUNCHES];
    Timer timer = {0, machine->noise->tick_ns, machine->noise->tick_ns};
    int tries = MAX(machine->noise->tries, 1);
    for (int launches = 0, look = FIRST_LOOK;; look = next_look(look)) {
        for (; launches < look * tries; launches++) {
            bool is_hit = g_rand_double(machine->random) < planted.share;
            double true_ns = is_hit ? BASE_NS * (1 + planted.change) : BASE_NS;
            if (g_rand_boolean(machine->random)) {
                old_ns[launches] = sample(machine, BASE_NS);
                new_ns[launches] = sample(machine, true_ns);
            } else {
                new_ns[launches] = sample(machine, true_ns);
                old_ns[launches] = sample(machine, BASE_NS);
            }
        }
        g_autofree Series *before = series_new(old_ns, launches, tries, 0);
        g_autofree Series *after = series_new(new_ns, launches, tries, 0);
        Finding finding = examine_pair(before, after, &timer, rule);
        if (look == MOST_ROUNDS || pair_is_settled(&finding, look, rule, 2 * launches * SAMPLE_S)) {
            judge_paired(comparison, (Timing){finding.old_ns}, &(Result){0}, &finding);
            machine->launches += launches;
            return;
        }
    }
}

typedef struct {
    double verdicts[VERDICT_COUNT]; // shares
    double first_interval_misses, passes, launches;
} Rates;

static Rates simulate(const Noise *noise, Planted planted, int trials, unsigned suspects) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    Rates rates = {0};
    double true_pct = 100 * planted.change * planted.share;
    for (int trial = 0; trial < trials; trial++) {
        Machine machine = {noise, random, normal(random), 0};
        StopRule first = rule_for_timing(ALLOWANCE),
                 second = rule_for_confirming(ALLOWANCE, suspects);
        Comparison comparison = {0}, again = {0};
        judge_once(&machine, planted, &first, &comparison);
        rates.first_interval_misses +=
            (true_pct < comparison.change_low_pct || true_pct > comparison.change_high_pct) /
            (double)trials;
        if (is_suspect(&comparison)) {
            judge_once(&machine, planted, &second, &again);
            comparison = judge_again(&comparison, &again);
        }
        g_assert_cmpfloat_with_epsilon(100 * (comparison.new_ns / comparison.base.ns - 1),
                                       comparison.change_pct, 1e-6);
        rates.verdicts[comparison.verdict] += 1.0 / trials;
        rates.passes +=
            (comparison.verdict != VERDICT_REGRESSED && !comparison.too_uncertain) / (double)trials;
        rates.launches += machine.launches / (double)trials;
    }
    g_test_message(
        "%s, %+.0f%% in %.0f%% of launches: regressed %.4f, inconclusive %.4f, passes %.4f, "
        "interval misses %.4f, %.0f launches",
        noise->name, 100 * planted.change, 100 * planted.share, rates.verdicts[VERDICT_REGRESSED],
        rates.verdicts[VERDICT_INCONCLUSIVE], rates.passes, rates.first_interval_misses,
        rates.launches);
    return rates;
}

static void test_no_change(const void *noise) {
    Rates rates = simulate(noise, (Planted){0, 1}, 1000, 1);
    g_assert_cmpfloat(rates.passes, >, 0.9999);
    g_assert_cmpfloat(rates.verdicts[VERDICT_REGRESSED] + rates.verdicts[VERDICT_IMPROVED], ==, 0);
    g_assert_cmpfloat(rates.verdicts[VERDICT_INCONCLUSIVE], <=, 0.05);
    g_assert_cmpfloat(rates.first_interval_misses, <=, 0.05);
}

// The worst case for false alarms: a true change just at the threshold.
static void test_at_the_threshold(const void *noise) {
    Rates rates = simulate(noise, (Planted){0.03, 1}, 400, 1);
    g_assert_cmpfloat(rates.verdicts[VERDICT_REGRESSED], <=, 0.005);
    g_assert_cmpfloat(rates.first_interval_misses, <=, 0.05);
}

static void test_twice_the_threshold(const void *noise) {
    Rates rates = simulate(noise, (Planted){0.06, 1}, 500, 30);
    g_assert_cmpfloat(rates.verdicts[VERDICT_REGRESSED], >=, 0.9);
    g_assert_cmpfloat(rates.verdicts[VERDICT_UNCHANGED], <=, 0.002);
}

// Five thresholds in all, or more, from a quarter of the launches or more.
static void test_some_launches(const void *noise) {
    const Planted losses[] = {{0.6, 0.25}, {0.3, 0.5}, {0.2, 0.75}, {9, 0.25}, {9, 0.5}};
    for (size_t i = 0; i < G_N_ELEMENTS(losses); i++)
        g_assert_cmpfloat(simulate(noise, losses[i], 100, 1).passes, ==, 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (const Noise *noise = NOISES; noise < NOISES + G_N_ELEMENTS(NOISES); noise++) {
        g_test_add_data_func(intern_printf("/%s/no-change", noise->name), noise, test_no_change);
        g_test_add_data_func(intern_printf("/%s/at-the-threshold", noise->name), noise,
                             test_at_the_threshold);
        g_test_add_data_func(intern_printf("/%s/twice-the-threshold", noise->name), noise,
                             test_twice_the_threshold);
        g_test_add_data_func(intern_printf("/%s/some-launches", noise->name), noise,
                             test_some_launches);
    }
    return g_test_run();
}
