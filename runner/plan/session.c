#include "plan/session.h"

#include "base/text.h"
#include "execute/probe.h"
#include "plan/other_side.h"
#include "plan/resume.h"
#include "plan/shard.h"
#include "store/own_files.h"
#include "store/run_folder.h"
#include "vcs/git.h"
#include "vcs/trees.h"

bool check_filter_names(const Filter *filter, GPtrArray *suites, GError **error) {
    const Names *names = NULL;
    FOR_EACH (Suite, suite, suites)
        names =
            names_union(names, names_union(suite->info.problem_names, suite->info.config_names));
    return filter_check_names(filter, names, error);
}

bool check_parameter_names(const Settings *settings, GPtrArray *suites, GError **error) {
    const Names *names = NULL;
    FOR_EACH (Suite, suite, suites)
        names = names_union(names, suite_parameter_names(suite));
    for (const char *const *each = settings->parameters; each && *each; each++) {
        const char *name = intern_until(*each, "=");
        if (!names_contain(names, name))
            return fail(error, "--set %s: no suite has a parameter '%s' (ps.param); %s", *each,
                        name, text_suggest(name, names_list(names)));
    }
    return true;
}

static Suite *open_new_side(Session *session, const char *file, GError **error) {
    const Settings *settings = session->settings;
    if (settings->at) {
        Suite *suite = open_suite_at(file, settings->at, &session->device, settings, error);
        if (!suite && !*error)
            fail(error, "%s does not exist in %s", file, settings->at);
        return suite;
    }
    Suite *suite = open_suite(file, &session->device, settings, error);
    if (suite) {
        suite->info.commit = git_describe_suite(file);
        suite->info.toolchain_commit = suite->tool ? git_describe_tool(suite->tool) : NULL;
    }
    return suite;
}

static bool add_sweep(Session *session, const char *file, json_object *traits, GError **error) {
    const Settings *settings = session->settings;
    Sweep *sweep = g_new(Sweep, 1);
    *sweep = (Sweep){.settings = settings,
                     .run = session->run,
                     .lock = &session->rows_lock,
                     .losers = g_ptr_array_new_with_free_func(g_free),
                     .policy = policy_for(session->device.kind),
                     .roofs = {json_object_get(traits), NULL}};
    g_ptr_array_add(session->sweeps, sweep);
    sweep->suite = open_new_side(session, file, error);
    if (!sweep->suite)
        return false;
    const SuiteInfo *twin = run_suite(session->run, sweep->suite->info.name);
    if (twin)
        return fail(error, "%s and %s are both named '%s'; name each suite once", twin->file, file,
                    twin->name);
    sweep->plan = plan_new(sweep->suite, settings->level, session->filter, error);
    if (!sweep->plan || !take_other_side(session, sweep, file, error))
        return false;
    run_add_suite(session->run, &sweep->suite->info);
    if (sweep->base && run_suite(sweep->base, sweep->suite->info.name))
        run_add_suite(session->run, run_suite(sweep->base, sweep->suite->info.name));

    bool warm = g_strcmp0(settings->cache ? settings->cache : sweep->suite->cache, "warm") == 0;
    sweep->mode = (RigMode){
        .timed = settings->job == JOB_TIME,
        .flush_bytes = warm ? 0 : json_get_integer(traits, "flush_bytes"),
        .empty_kernel_ns = json_get_number(traits, "empty_kernel_ns"),
        .timeout_s = settings->timeout_s,
    };
    return true;
}

static bool plan_sweeps(Session *session, GError **error) {
    g_autoptr(json_object) traits = device_traits(&session->device, error);
    g_autoptr(GPtrArray) suites = g_ptr_array_new();
    if (!traits)
        return false;
    for (const char *const *file = session->settings->suites; *file; file++)
        if (!add_sweep(session, *file, traits, error))
            return false;
    FOR_EACH (Sweep, sweep, session->sweeps) {
        g_ptr_array_add(suites, sweep->suite);
        if (session->filter && !sweep->plan->len && session->sweeps->len > 1)
            say("--filter selects no case of %s.", sweep->suite->info.name);
    }
    return (session->settings->filter_may_name_more ||
            check_filter_names(session->filter, suites, error)) &&
           check_parameter_names(session->settings, suites, error);
}

static Versus versus_of(const Settings *settings) {
    if (settings->job != JOB_TIME || settings->no_baseline)
        return VERSUS_NOTHING;
    return settings->against ? VERSUS_REVISION : settings->across ? VERSUS_AXIS : VERSUS_BASELINE;
}

static bool open_devices(Session *session, GError **error) {
    const Settings *settings = session->settings;
    g_autoptr(Child) worker = NULL;
    session->devices = choose_devices(settings, &worker, error);
    if (!session->devices)
        return false;
    session->device = *(DeviceFacts *)session->devices->pdata[0];
    session->probe_s = seconds_now() - session->start_s;
    g_autoptr(GString) numbers = g_string_new(NULL);
    FOR_EACH (DeviceFacts, device, session->devices) {
        g_string_append_printf(numbers, "%s%d", numbers->len ? "," : "", (int)device->index);
        if (settings->job != JOB_BUILD && !settings->dry_run)
            g_ptr_array_add(session->rigs, rig_new(device, g_steal_pointer(&worker)));
    }
    bool fell_back = !kind_is_gpu(session->device.kind) &&
                     (!settings->device || g_str_equal(settings->device, "auto"));
    if (!settings->quiet && !settings->arch)
        say("Device: %s:%s, %s%s", session->device.kind, numbers->str, session->device.model,
            fell_back ? "; no GPU was found (perfsweep devices says why)" : "");
    return true;
}

static const Environment *environment_of(const Session *session, const Sweep *sweep,
                                         const DeviceFacts *device) {
    const char *cold = intern_printf("cold: %g MiB read before each launch",
                                     (double)sweep->mode.flush_bytes / (1 << 20));
    Environment environment = {
        .kind = device->kind,
        .model = device->model,
        .arch = device->arch,
        .unit = device->unit,
        .driver = device->driver,
        .runtime = device->runtime,
        .compiler = build_pool_compiler(session->pool),
        .timing_mode = sweep->mode.flush_bytes ? cold : intern("warm"),
        .compute_units = device->compute_units,
    };
    return run_environment(session->run, run_add_environment(session->run, &environment));
}

static void station_clear(void *station) {
    g_string_free(((Station *)station)->samples, true);
}

GArray *session_stations(const Session *session, const Sweep *sweep) {
    GArray *stations = g_array_new(false, false, sizeof(Station));
    g_array_set_clear_func(stations, station_clear);
    for (guint i = 0; i < MAX(session->rigs->len, 1); i++) {
        Rig *rig = i < session->rigs->len ? session->rigs->pdata[i] : NULL;
        if (rig)
            rig_set_mode(rig, &sweep->mode);
        g_array_append_vals(stations,
                            &(Station){sweep, rig,
                                       environment_of(session, sweep, session->devices->pdata[i]),
                                       g_string_new(NULL)},
                            1);
    }
    return stations;
}

void session_retire_workers(const Session *session) {
    FOR_EACH (Rig, rig, session->rigs)
        rig_retire_worker(rig);
}

// The manifest is written first, so that a run which is cut short can be read from its journal.
static bool describe_run(Session *session, GError **error) {
    Run *run = session->run;
    g_autoptr(Run) earlier =
        journal_entries(session->journal)->len ? run_load(run->folder, error) : NULL;
    if (*error)
        return false;
    for (guint i = 0; earlier && i < earlier->environments->len; i++)
        run_add_environment(run, earlier->environments->pdata[i]);
    if (earlier && !session->settings->quiet)
        say("Resuming %s, with %s finished.", run->folder,
            text_count(journal_entries(session->journal)->len, "step"));
    FOR_EACH (Sweep, sweep, session->sweeps) {
        run->planned_cases += sweep->plan->len;
        FOR_EACH (DeviceFacts, device, session->devices)
            environment_of(session, sweep, device);
    }
    return run_save_manifest(run, error);
}

static void name_extractors(BuildPool *pool, GPtrArray *plan) {
    for (guint i = 0; pool && plan && i < plan->len; i++) {
        const PlannedCase *planned = plan->pdata[i];
        if (planned->extractor.call)
            build_pool_set_extractor(pool, planned->build, &planned->extractor);
    }
}

static bool open_folder(Session *session, GError **error) {
    const Settings *settings = session->settings;
    const DeviceFacts *device = &session->device;
    if (settings->tunes && settings->out && !tuning_tables_check(settings->out, error))
        return false;
    session->folder = run_folder_open(settings->out, settings->resume, error);
    if (!session->folder)
        return false;
    const char *folder = session->run->folder = session->folder->path;
    const char *arch = kind_is_gpu(device->kind) || settings->arch ? device->arch : "native";
    session->journal = journal_open(folder, session_digest(session, true), error);
    session->pool = session->journal
                        ? build_pool_new(&(BuildTarget){device->kind, arch, settings->jobs,
                                                        settings->timeout_s, folder},
                                         error)
                        : NULL;
    FOR_EACH (Sweep, sweep, session->sweeps) {
        sweep->pool = session->pool;
        sweep->journal = session->journal;
        name_extractors(session->pool, sweep->base_plan);
        name_extractors(session->pool, sweep->plan);
    }
    return session->pool && check_kernels_unchanged(session, error) && describe_run(session, error);
}

Session *session_open(const Settings *settings, GError **error) {
    g_autoptr(Session) session = g_new0(Session, 1);
    session->settings = settings;
    session->start_s = seconds_now();
    session->sweeps = g_ptr_array_new_with_free_func((GDestroyNotify)sweep_free);
    session->rigs = g_ptr_array_new_with_free_func((GDestroyNotify)rig_free);
    Run *run = session->run = run_new(NULL);
    run->job = settings->job;
    run->versus = versus_of(settings);
    run->command = settings->command;
    run->filter = intern(settings->filter);
    run->shapes = intern(settings->shapes);
    run->baselines = settings->baselines;
    run->level = settings->level;
    run->tunes = settings->tunes;
    run->share_pct = settings->tunes ? settings->share_pct : NAN;
    if ((settings->filter && !(session->filter = filter_parse(settings->filter, error))) ||
        (settings->shard && !parse_shard(settings->shard, &run->shard, &run->shard_count, error)) ||
        !open_devices(session, error) || !plan_sweeps(session, error))
        return NULL;
    if (settings->shard)
        keep_own_shard(session);
    return open_folder(session, error) ? g_steal_pointer(&session) : NULL;
}

void session_free(Session *session) {
    g_ptr_array_unref(session->rigs);
    g_clear_pointer(&session->pool, build_pool_free);
    g_clear_pointer(&session->journal, journal_close);
    g_clear_pointer(&session->folder, run_folder_close);
    g_clear_pointer(&session->devices, g_ptr_array_unref);
    g_clear_pointer(&session->filter, filter_free);
    g_clear_pointer(&session->run, run_free);
    g_ptr_array_unref(session->sweeps);
    g_mutex_clear(&session->rows_lock);
    g_free(session);
}
