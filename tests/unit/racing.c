// The tournament and the smallest cover, on seeded problems whose answers are known.
//
// Given a file with one config's recorded times a line, it replays that sweep instead, and prints
// how many of 200 shuffled replays chose a config within 1% of the best, and the most launches that
// one took.
#include "stats/racing.h"
#include "judge/policy.h"
#include "stats/cover.h"

#include <stdio.h>

enum { RECORDED = 32, REPLAYS = 200 };

typedef struct {
    double ns[RECORDED], mean;
} Record;

typedef struct {
    GArray *records;
    GRand *random;
    long launches;
} Replay;

static void shuffle(void *items, int count, size_t size, GRand *random) {
    char held[sizeof(Record)], *bytes = items;
    for (int i = count - 1; i > 0; i--) {
        char *other = bytes + size * (size_t)g_rand_int_range(random, 0, i + 1);
        memcpy(held, other, size);
        memmove(other, bytes + size * (size_t)i, size);
        memcpy(bytes + size * (size_t)i, held, size);
    }
}

// A heat draws each config's recorded launches in a new order, and ends when they run out.
static bool replay_heat(const int *configs, int size, bool is_final, double *times, int *winner,
                        void *context) {
    Replay *replay = context;
    StopRule rule = rule_for_race((Allowance){1, policy_for("cuda").budget_s, 120}, is_final);
    Contender contenders[HEAT_SIZE];
    for (int i = 0; i < size; i++) {
        contenders[i] =
            (Contender){g_array_index(replay->records, Record, configs[i]).ns, 0, false};
        shuffle(contenders[i].ns, RECORDED, sizeof(double), replay->random);
    }
    double spent_s = 0;
    for (int round = 1, look = is_final ? FIRST_LOOK : 1; round <= RECORDED; round++) {
        for (int i = 0; i < size; i++) {
            replay->launches += !contenders[i].out;
            spent_s += contenders[i].out ? 0 : contenders[i].ns[contenders[i].count++] / 1e9;
        }
        if (round == look && race_cull(contenders, size, &(Timer){0, 32, 200}, &rule, spent_s))
            break;
        look = round == look ? next_look(round) : look;
    }
    int counts[HEAT_SIZE];
    for (int i = 0; i < size; i++)
        times[i] = race_time(contenders[i].ns, counts[i] = contenders[i].count);
    *winner = heat_winner(times, counts, size);
    return true;
}

static void replay_sweep(GArray *records, int *good, double *most_share) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double best = INFINITY;
    for (guint i = 0; i < records->len; i++) {
        Record *record = &g_array_index(records, Record, i);
        record->mean = 0;
        for (int j = 0; j < RECORDED; j++)
            record->mean += record->ns[j] / RECORDED;
        best = fmin(best, record->mean);
    }
    *good = 0;
    *most_share = 0;
    for (int i = 0; i < REPLAYS; i++) {
        Replay replay = {records, random, 0};
        int winner;
        shuffle(records->data, (int)records->len, sizeof(Record), random);
        g_assert_true(run_tournament((int)records->len, &(Track){replay_heat, &replay}, &winner));
        *good += g_array_index(records, Record, winner).mean <= 1.01 * best;
        *most_share = fmax(*most_share, (double)replay.launches / (RECORDED * records->len));
    }
}

static void test_tournament(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(Record));
    for (int i = 0; i < 1000; i++) {
        Record record;
        double ns = 2e5 * exp(3 * sqrt(g_rand_double(random)));
        for (int j = 0; j < RECORDED; j++)
            record.ns[j] = ns * g_rand_double_range(random, 0.99, 1.01) * (j == 0 ? 1.3 : 1);
        g_array_append_val(records, record);
    }
    int good;
    double share;
    replay_sweep(records, &good, &share);
    g_assert_cmpint(good, >=, 198);
    g_assert_cmpfloat(share, <=, 0.05);
}

static void test_cover_is_smallest(void) {
    enum { CONFIGS = 10 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 300; trial++) {
        g_autoptr(GPtrArray) options =
            g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
        unsigned masks[14], chosen = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(masks); i++) {
            unsigned half = g_rand_int(random);
            masks[i] = (half & g_rand_int(random) & ((1U << CONFIGS) - 1)) |
                       1U << g_rand_int_range(random, 0, CONFIGS);
            g_ptr_array_add(options, g_array_new(false, false, sizeof(int)));
            for (int config = 0; config < CONFIGS; config++)
                if (masks[i] >> config & 1)
                    g_array_append_val((GArray *)options->pdata[i], config);
        }
        bool is_smallest;
        g_autoptr(GArray) cover = smallest_cover(options, CONFIGS, &is_smallest);
        for (guint i = 0; i < cover->len; i++)
            chosen |= 1U << g_array_index(cover, int, i);
        g_assert_true(is_smallest);
        for (unsigned set = 0; set < 1U << CONFIGS; set++) {
            bool covers = true;
            for (size_t i = 0; i < G_N_ELEMENTS(masks); i++)
                covers &= (masks[i] & set) != 0;
            g_assert_true(covers ? __builtin_popcount(set) >= (int)cover->len : set != chosen);
        }
    }
}

static int replay_file(const char *path) {
    g_autofree char *text = NULL;
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(Record));
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    for (char *at = g_strchomp(text); *at;) {
        Record record;
        for (int i = 0; i < RECORDED; i++)
            record.ns[i] = g_ascii_strtod(at, &at);
        g_array_append_val(records, record);
    }
    int good;
    double share;
    replay_sweep(records, &good, &share);
    printf("%d %.4f\n", good, share);
    return 0;
}

int main(int argc, char **argv) {
    if (argc == 2 && argv[1][0] != '-')
        return replay_file(argv[1]);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tournament", test_tournament);
    g_test_add_func("/cover", test_cover_is_smallest);
    return g_test_run();
}
