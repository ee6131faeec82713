#include "plan/shard.h"

#include "base/files.h"
#include "base/fingerprint.h"
#include "plan/cost.h"
#include "plan/digest.h"

enum { MOST_SHARDS = 100000 };

bool parse_shard(const char *option, gint64 *shard, gint64 *count, GError **error) {
    g_auto(GStrv) parts = g_strsplit(option, "/", 2);
    return (parts[1] && g_ascii_string_to_signed(parts[1], 10, 1, MOST_SHARDS, count, NULL) &&
            g_ascii_string_to_signed(parts[0], 10, 1, *count, shard, NULL)) ||
           fail(error, "--shard %s: write I/N, with I from 1 to N, as in --shard 1/4", option);
}

typedef struct {
    const CaseKey *key;
    double cost_s;
} Load;

static int dearest_first(const void *a, const void *b) {
    const Load *x = a, *y = b;
    return x->cost_s != y->cost_s ? (x->cost_s < y->cost_s) - (x->cost_s > y->cost_s)
                                  : case_key_compare(x->key, y->key);
}

// Each problem goes, dearest first, to the shard with the least so far.
static GHashTable *assign_problems(const Session *session) {
    g_autoptr(GArray) loads = g_array_new(false, false, sizeof(Load));
    FOR_EACH (Sweep, sweep, session->sweeps) {
        g_autoptr(GPtrArray) problems = rows_in_problems(sweep->sides[SIDE_NEW].cases);
        FOR_EACH (GPtrArray, cases, problems) {
            Load load = {cases->pdata[0], 0};
            FOR_EACH (PlannedCase, planned, cases)
                if (!planned->skip)
                    load.cost_s += case_cost_s(sweep, guessed_kernel_s(sweep, planned), false);
            g_array_append_val(loads, load);
        }
    }
    g_array_sort(loads, dearest_first);
    GHashTable *shard_of = problem_table_new(NULL);
    g_autofree double *totals = g_new0(double, session->run->shard_count);
    for (guint i = 0; i < loads->len; i++) {
        gint64 lightest = 0;
        for (gint64 shard = 1; shard < session->run->shard_count; shard++)
            lightest = totals[shard] < totals[lightest] ? shard : lightest;
        totals[lightest] += g_array_index(loads, Load, i).cost_s;
        g_hash_table_insert(shard_of, (CaseKey *)g_array_index(loads, Load, i).key,
                            GINT_TO_POINTER(lightest + 1));
    }
    return shard_of;
}

// A problem that only the old side has belongs to the first shard.
static bool is_in_shard(GHashTable *shard_of, const CaseKey *key, gint64 shard) {
    return MAX(GPOINTER_TO_INT(g_hash_table_lookup(shard_of, key)), 1) == shard;
}

static void keep_shard_of(Sweep *sweep, GHashTable *shard_of, gint64 shard) {
    for (SideName side = 0; side < SIDE_COUNT; side++) {
        GPtrArray *plan = g_ptr_array_new();
        FOR_EACH (PlannedCase, planned, sweep->sides[side].cases)
            if (is_in_shard(shard_of, &planned->key, shard))
                g_ptr_array_add(plan, planned);
        side_set_plan(&sweep->sides[side], plan);
    }
    for (guint i = sweep->absentees->len; i-- > 0;)
        if (!is_in_shard(shard_of, sweep->absentees->pdata[i], shard))
            g_ptr_array_remove_index_fast(sweep->absentees, i);
}

void keep_own_shard(Session *session) {
    session->run->whole = plans_digest(session, DIGEST_FOR_SHARDS);
    g_autoptr(GHashTable) shard_of = assign_problems(session);
    FOR_EACH (Sweep, sweep, session->sweeps)
        keep_shard_of(sweep, shard_of, session->run->shard);
}

// A file is named by the way to it from its suite, which is the same wherever the checkout lies.
static void add_sources(GString *sources, GHashTable *seen, const Suite *suite, const char *files) {
    const char *folder = path_absolute(path_folder(suite->info.file));
    g_autoptr(GPtrArray) paths = listed_files(files);
    FOR_EACH (const char, path, paths) {
        bool is_own = path_is_within(path, folder);
        const char *name =
            intern_printf("%s: %s", suite->info.name, path + (is_own ? strlen(folder) + 1 : 0));
        // Machines of one run may differ in the system's files.
        if ((is_own || !path_is_of_system(path)) && g_hash_table_add(seen, (char *)name))
            g_string_append_printf(sources, "%s %s\n", fingerprint_briefly(path), name);
    }
}

void note_shard_sources(const Session *session) {
    g_autoptr(GString) sources = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Sweep, sweep, session->sweeps) {
        FOR_EACH (const PlannedCase, planned, sweep->sides[SIDE_NEW].chosen) {
            const char *files =
                planned->skip ? NULL : build_pool_wait(session->pool, planned->kernel.build)->files;
            if (files && g_hash_table_add(seen, (char *)files))
                add_sources(sources, seen, sweep->suite, files);
        }
    }
    session->run->sources = intern(sources->str);
}
