#include "store/merge.h"
#include "base/files.h"
#include "cli/commands.h"
#include "cli/sweeping.h"
#include "store/run_folder.h"

static ExitCode merge(const Options *options, GError **error) {
    const char *out = options->settings.out;
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    for (const char *const *path = options->operands; *path; path++) {
        Run *shard = run_load(*path, error);
        if (!shard)
            return EXIT_BAD_INPUT;
        g_ptr_array_add(shards, shard);
        if (run_folder_would_replace(out, shard->folder)) {
            fail(error, "--out %s would replace one of the shards; name another folder", out);
            return EXIT_BAD_INPUT;
        }
    }
    g_autoptr(Run) merged = merge_runs(shards, error);
    g_autoptr(RunFolder) folder = merged ? run_folder_open(out, false, error) : NULL;
    if (!folder)
        return EXIT_BAD_INPUT;
    merged->folder = folder->path;
    return merge_files(shards, merged, error) ? finish_run(merged, options, error)
                                              : EXIT_CANNOT_SAY;
}

const Command MERGE_COMMAND = {
    "merge",
    "RUN...",
    "Join the shards of a run, and gate them as one.",
    TEXTS("out", "accept", "baselines", "reason", "db", "split"),
    "  perfsweep merge shard-1 shard-2 shard-3 --out night\n",
    1,
    G_MAXUINT,
    merge,
};
