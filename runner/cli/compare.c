#include "base/files.h"
#include "cli/commands.h"
#include "cli/present.h"
#include "import/import.h"
#include "judge/saved.h"
#include "store/baseline.h"
#include "store/kernels.h"
#include "store/run_folder.h"

// So that the page can show their code. One that is not stored is simply not shown.
static void copy_changed_kernels(const Run *base, const char *origin, const Run *fresh) {
    g_autoptr(GHashTable) results = rows_by_case(fresh->results);
    FOR_EACH (Comparison, each, fresh->comparisons) {
        if (each->base_kernel && (each->cause || each->method == METHOD_CODE) &&
            kernels_copy(base->folder, fresh->folder, each->base_kernel, NULL))
            kernels_copy(origin, fresh->folder,
                         ((Result *)g_hash_table_lookup(results, each))->kernel, NULL);
    }
}

static bool judge(const Options *options, Run *base, Run *fresh, GError **error) {
    const Settings *settings = &options->settings;
    if (run_folder_would_replace(settings->out, base->folder) ||
        run_folder_would_replace(settings->out, fresh->folder))
        return fail(error, "--out %s would replace one of the two sides; name another folder",
                    settings->out);
    g_autoptr(Filter) filter = settings->filter ? filter_parse(settings->filter, error) : NULL;
    if (*error ||
        !filter_check_names(filter, names_union(run_value_names(base), run_value_names(fresh)),
                            error) ||
        !judge_saved_runs(base, fresh, filter, settings->threshold_pct, error))
        return false;
    // The logs stay with the run that made them.
    FOR_EACH (Result, result, fresh->results)
        result->log = NULL;
    fresh->job = fresh->job == JOB_BASELINE ? JOB_TIME : fresh->job;
    fresh->command = settings->command;
    fresh->tunes = false;
    fresh->made_of = NULL;
    g_autoptr(RunFolder) folder = run_folder_open(settings->out, false, error);
    if (!folder)
        return false;
    const char *origin = fresh->folder;
    fresh->folder = folder->path;
    copy_changed_kernels(base, origin, fresh);
    return run_save(fresh, error);
}

typedef struct {
    const char *path;
    Run *run;
    GError *error;
} Loading;

static void *load(void *data) {
    Loading *side = data;
    side->run = (is_foreign_file(side->path) ? import_run : run_load)(side->path, &side->error);
    return NULL;
}

// Both at once, unless the base is a folder of baselines, which the new side chooses from.
static bool load_sides(const char *before, const char *after, Run **base, Run **fresh,
                       GError **error) {
    Loading sides[] = {{before}, {after}};
    bool is_one = is_foreign_file(before) || path_exists(path_join(before, "manifest.json"));
    GThread *helper = is_one ? g_thread_new("base", load, &sides[0]) : NULL;
    load(&sides[1]);
    if (helper)
        g_thread_join(helper);
    else if (sides[1].run)
        sides[0].run = baseline_load_for(before, sides[1].run, &sides[0].error);
    *base = sides[0].run;
    *fresh = sides[1].run;
    g_autoptr(GError) first = sides[0].error;
    g_autoptr(GError) second = sides[1].error;
    return (*base && *fresh) || fail(error, "%s", (second ? second : first)->message);
}

static ExitCode compare(const Options *options, GError **error) {
    const char *before = options->operands[0], *after = options->operands[1];
    g_autoptr(Run) base = NULL;
    g_autoptr(Run) fresh = NULL;
    if (!load_sides(before, after, &base, &fresh, error))
        return EXIT_BAD_INPUT;
    if (base->imported != fresh->imported) {
        fail(error,
             "%s is from %s and %s from %s; their cases and timers differ, so compare two of one "
             "kind",
             before, base->imported ? base->imported : "perfsweep", after,
             fresh->imported ? fresh->imported : "perfsweep");
        return EXIT_BAD_INPUT;
    }
    return judge(options, base, fresh, error) ? present_run(fresh, options, error) : EXIT_BAD_INPUT;
}

const Command COMPARE_COMMAND = {
    "compare",
    "BASE NEW",
    "Judge two saved runs, baselines or other tools' result files. Needs no device.",
    TEXTS("out", "filter", "threshold", "db", "split"),
    "  perfsweep compare perf-runs/20270101-031500 perf-runs/20270102-031500\n"
    "  perfsweep compare old/gfx942_perf.csv gfx942_perf.csv\n"
    "  perfsweep compare baselines perf-runs/20270102-031500\n",
    2,
    2,
    compare,
};
