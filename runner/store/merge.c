#include "store/merge.h"

#include "base/files.h"

// `digests` has, by name, what the earlier shards read.
static bool check_sources(const Run *shard, GHashTable *digests, GError **error) {
    g_auto(GStrv) lines = g_strsplit(shard->sources ? shard->sources : "", "\n", -1);
    for (char **line = lines; *line && strchr(*line, ' '); line++) {
        const char *digest = intern_until(*line, " "), *name = intern(strchr(*line, ' ') + 1);
        const char *earlier = g_hash_table_lookup(digests, name);
        if (earlier && earlier != digest)
            return fail(error,
                        "%s and an earlier one are shards of different runs: they were built from "
                        "different contents of %s. Run them again from one checkout",
                        shard->folder, name);
        g_hash_table_insert(digests, (char *)name, (char *)digest);
    }
    return true;
}

static bool check_shards(GPtrArray *shards, const Run **by_number, GError **error) {
    g_autoptr(GHashTable) digests = g_hash_table_new(NULL, NULL);
    const Run *first = shards->pdata[0];
    FOR_EACH (const Run, shard, shards) {
        if (!shard->whole || shard->shard < 1 || shard->shard > shard->shard_count)
            return fail(error,
                        "%s is not a shard; merge joins runs that were made with --shard I/N",
                        shard->folder);
        if (shard->shard_count != first->shard_count || shard->whole != first->whole)
            return fail(error,
                        "%s and %s are shards of different runs: their suites, kernels, options, "
                        "baselines, device models or "
                        "numbers of shards differ. Run them again from one checkout",
                        first->folder, shard->folder);
        if (by_number[shard->shard - 1])
            return fail(error, "%s and %s are both shard %d; name only one of them",
                        by_number[shard->shard - 1]->folder, shard->folder, (int)shard->shard);
        by_number[shard->shard - 1] = shard;
        if (!check_sources(shard, digests, error))
            return false;
    }
    return true;
}

Run *merge_runs(GPtrArray *shards, GError **error) {
    const Run *first = shards->pdata[0];
    g_autofree const Run **by_number = g_new0(const Run *, CLAMP(first->shard_count, 1, 1 << 20));
    if (first->shard_count > 1 << 20 || !check_shards(shards, by_number, error))
        return *error ? NULL : (fail(error, "%s has a damaged manifest", first->folder), NULL);
    Run *merged = run_new(NULL);
    g_autoptr(json_object) fields = fields_to_json(RUN_FIELDS, first);
    fields_from_json(RUN_FIELDS, merged, fields);
    g_autoptr(GString) lost = g_string_new(NULL);
    for (gint64 i = 0; i < first->shard_count; i++) {
        if (by_number[i]) {
            run_absorb(merged, by_number[i]);
            merged->total_s = fmax(merged->total_s, by_number[i]->total_s);
        }
        if (!by_number[i] || !by_number[i]->complete)
            g_string_append_printf(lost, "%s%" G_GINT64_FORMAT, lost->len ? "," : "", i + 1);
    }
    merged->shard = 0;
    merged->whole = merged->made_of = merged->sources = NULL;
    merged->complete = !lost->len;
    merged->lost_shards = lost->len ? intern(lost->str) : NULL;
    case_rows_sort(merged->results);
    case_rows_sort(merged->comparisons);
    case_rows_sort(merged->problems);
    return merged;
}

// Files of one name have the same contents, since both folders are named by digest.
static bool copy_folder(const char *from, const char *to, GError **error) {
    g_autoptr(GPtrArray) names = folder_list(from);
    if (names->len && !folder_make(to, error))
        return false;
    FOR_EACH (const char, name, names) {
        if (path_exists(path_join(to, name)))
            continue;
        g_autoptr(GBytes) contents = file_read(path_join(from, name), error);
        if (!contents || !file_write(path_join(to, name), g_bytes_get_data(contents, NULL),
                                     (gssize)g_bytes_get_size(contents), error))
            return false;
    }
    return true;
}

bool merge_files(GPtrArray *shards, const Run *merged, GError **error) {
    g_autoptr(GString) samples = g_string_new(NULL);
    FOR_EACH (const Run, shard, shards) {
        g_autofree char *text = NULL;
        if (!copy_folder(path_join(shard->folder, "kernels"), path_join(merged->folder, "kernels"),
                         error) ||
            !copy_folder(path_join(shard->folder, "logs"), path_join(merged->folder, "logs"),
                         error))
            return false;
        if (shard->complete &&
            g_file_get_contents(path_join(shard->folder, "samples.csv"), &text, NULL, NULL) &&
            strchr(text, '\n'))
            g_string_append(samples, samples->len ? strchr(text, '\n') + 1 : text);
    }
    return file_write(path_join(merged->folder, "samples.csv"), samples->str, (gssize)samples->len,
                      error);
}
