#include "plan/shard.h"

#include "build/backend.h"
#include "build/fingerprint.h"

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

// Only the ratios matter, so one nominal device serves for all.
static double expected_cost_s(const PlannedCase *planned) {
    static const double CASE_S = 0.005, LAUNCHES = 30, FLOPS = 2e13, BYTES_PER_S = 1e12;
    return planned->skip
               ? 0
               : CASE_S +
                     LAUNCHES * fmax(0, fmax(planned->flops / FLOPS, planned->bytes / BYTES_PER_S));
}

static int dearest_first(const void *a, const void *b) {
    const Load *x = a, *y = b;
    return x->cost_s != y->cost_s ? (x->cost_s < y->cost_s) - (x->cost_s > y->cost_s)
                                  : case_key_compare(x->key, y->key);
}

// Each problem goes, dearest first, to the shard with the least so far.
static GHashTable *assign_problems(const Session *session) {
    g_autoptr(GArray) loads = g_array_new(false, false, sizeof(Load));
    FOR_EACH (Sweep, sweep, session->sweeps) {
        g_autoptr(GPtrArray) problems = rows_in_problems(sweep->plan);
        FOR_EACH (GPtrArray, cases, problems) {
            Load load = {cases->pdata[0], 0};
            FOR_EACH (PlannedCase, planned, cases)
                load.cost_s += expected_cost_s(planned);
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

// A problem that only the other side has belongs to the first shard.
static GPtrArray *own_rows(GPtrArray *rows, size_t row_size, GHashTable *shard_of, gint64 shard) {
    GPtrArray *kept = rows ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (guint i = 0; rows && i < rows->len; i++)
        if (MAX(GPOINTER_TO_INT(g_hash_table_lookup(shard_of, rows->pdata[i])), 1) == shard)
            g_ptr_array_add(kept, g_memdup2(rows->pdata[i], row_size));
    return kept;
}

// Equal on every machine that has the same suites, sources and baseline, wherever they lie.
static const char *whole_digest(const Session *session) {
    const Run *run = session->run;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GHashTable) builds = g_hash_table_new(NULL, NULL);
    digest_add(checksum, intern_printf("%d %d %d %d %g", run->job, run->versus, run->level,
                                       session->settings->tunes, session->settings->threshold_pct));
    digest_add(checksum, session->device.model);
    FOR_EACH (Sweep, sweep, session->sweeps) {
        digest_add(checksum, intern_printf("%s %" G_GINT64_FORMAT, sweep->suite->info.name,
                                           sweep->mode.flush_bytes));
        digest_add(checksum, sweep_base_digest(sweep));
        GPtrArray *plans[] = {sweep->plan, sweep->base_plan};
        for (size_t side = 0; side < G_N_ELEMENTS(plans) && plans[side]; side++) {
            FOR_EACH (PlannedCase, planned, plans[side]) {
                digest_add(checksum, planned->key.id);
                digest_add(checksum, planned->launch);
                if (planned->build && g_hash_table_add(builds, (char *)planned->build))
                    digest_add(checksum, request_sources(planned->build));
            }
        }
    }
    return digest_finish(checksum);
}

void keep_own_shard(Session *session) {
    session->run->whole = whole_digest(session);
    g_autoptr(GHashTable) shard_of = assign_problems(session);
    // The table's keys point into the whole plans, so those are freed last.
    g_autoptr(GPtrArray) wholes = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    FOR_EACH (Sweep, sweep, session->sweeps) {
        GPtrArray **lists[] = {&sweep->plan, &sweep->base_plan, &sweep->absentees};
        for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
            if (*lists[i])
                g_ptr_array_add(wholes, *lists[i]);
            *lists[i] = own_rows(
                *lists[i], lists[i] == &sweep->absentees ? sizeof(Comparison) : sizeof(PlannedCase),
                shard_of, session->run->shard);
        }
        g_hash_table_unref(sweep->planned);
        sweep->planned = rows_by_case(sweep->plan);
    }
}

// Machines of one run may differ in these.
static bool is_of_the_system(const char *path) {
    static const char *const FOLDERS[] = {"/usr", "/lib", "/lib64", "/bin", "/sbin", "/etc", NULL};
    for (const char *const *folder = FOLDERS; *folder; folder++)
        if (path_is_within(path, *folder))
            return true;
    return false;
}

// A file is named by the way to it from its suite, which is the same wherever the checkout lies.
static void add_sources(GString *sources, GHashTable *seen, const Suite *suite, const char *files) {
    const char *folder = path_absolute(path_folder(suite->info.file));
    g_auto(GStrv) paths = g_strsplit(files, "\n", -1);
    for (char **path = paths; *path && **path; path++) {
        bool is_own = path_is_within(*path, folder);
        const char *name =
            intern_printf("%s: %s", suite->info.name, *path + (is_own ? strlen(folder) + 1 : 0));
        if ((is_own || !is_of_the_system(*path)) && g_hash_table_add(seen, (char *)name))
            g_string_append_printf(sources, "%s %s\n", fingerprint_briefly(*path), name);
    }
}

void note_shard_sources(const Session *session) {
    g_autoptr(GString) sources = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Sweep, sweep, session->sweeps) {
        FOR_EACH (const PlannedCase, planned, sweep->plan) {
            const char *files =
                planned->skip ? NULL : build_pool_wait(session->pool, planned->build)->files;
            if (files && g_hash_table_add(seen, (char *)files))
                add_sources(sources, seen, sweep->suite, files);
        }
    }
    session->run->sources = intern(sources->str);
}
