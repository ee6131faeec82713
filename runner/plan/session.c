#include "plan/session.h"

#include "base/text.h"
#include "execute/probe.h"
#include "plan/digest.h"
#include "plan/old_side.h"
#include "plan/placement.h"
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

bool check_parameter_names(const char *option, const char *const *parameters, GPtrArray *suites,
                           GError **error) {
    const Names *names = NULL;
    FOR_EACH (Suite, suite, suites)
        names = names_union(names, suite_parameter_names(suite));
    for (const char *const *each = parameters; each && *each; each++) {
        const char *name = intern_until(*each, "=");
        if (!names_contain(names, name))
            return fail(error, "%s %s: no suite has a parameter '%s' (ps.param); %s", option, *each,
                        name, text_suggest(name, names_list(names)));
    }
    return true;
}

static Suite *open_new_side(Session *session, const char *file, GError **error) {
    const Settings *settings = session->settings;
    if (settings->at)
        return open_suite_at(file, settings->at, &session->device, settings, error);
    Suite *suite = open_suite(file, &session->device, settings, error);
    if (suite) {
        suite->info.commit = git_describe_suite(file);
        suite->info.toolchain_commit = suite->tool ? git_describe_tool(suite->tool) : NULL;
    }
    return suite;
}

// The tables have a column for each name of either side.
static void list_suite(Run *run, const Sweep *sweep) {
    const Side *old = &sweep->sides[SIDE_OLD];
    SuiteInfo *listed = run_add_suite(run, &sweep->suite->info);
    if (old->suite) {
        listed->problem_names = names_union(listed->problem_names, old->suite->info.problem_names);
        listed->config_names = suite_config_names_since(&old->suite->info, listed);
    } else if (old->run && run_suite(old->run, listed->name)) {
        run_add_suite(run, run_suite(old->run, listed->name));
    }
}

static bool add_sweep(Session *session, const char *file, json_object *traits, GError **error) {
    const Settings *settings = session->settings;
    Sweep *sweep = sweep_new(settings, &session->device, session->run, &session->rows_lock, traits);
    g_ptr_array_add(session->sweeps, sweep);
    Side *side = &sweep->sides[SIDE_NEW];
    side->origin = settings->at ? ORIGIN_REVISION : ORIGIN_WORKING_TREE;
    side->suite = sweep->suite = open_new_side(session, file, error);
    if (!side->suite)
        return false;
    const SuiteInfo *twin = run_suite(session->run, side->suite->info.name);
    if (twin)
        return fail(error, "%s and %s are both named '%s'; name each suite once", twin->file, file,
                    twin->name);
    GPtrArray *cases = plan_new(side->suite, settings->level, session->filter, error);
    if (!cases)
        return false;
    side_set_cases(side, cases);
    if (!open_old_side(sweep, file, session->filter, error))
        return false;
    list_suite(session->run, sweep);

    bool warm = g_strcmp0(settings->cache ? settings->cache : sweep->suite->cache, "warm") == 0;
    sweep->mode = (WorkerMode){
        .timed = settings->job == JOB_TIME,
        .flush_bytes = warm ? 0 : json_get_integer(traits, "flush_bytes"),
        .empty_kernel_ns = json_get_number(traits, "empty_kernel_ns"),
        .timeout_s = settings->timeout_s,
    };
    return true;
}

static GPtrArray *suites_of(const Session *session, SideName side) {
    GPtrArray *suites = g_ptr_array_new();
    FOR_EACH (Sweep, sweep, session->sweeps)
        if (sweep->sides[side].suite)
            g_ptr_array_add(suites, sweep->sides[side].suite);
    return suites;
}

static bool plan_sweeps(Session *session, GError **error) {
    const Settings *settings = session->settings;
    g_autoptr(json_object) traits = device_traits(&session->device, error);
    if (!traits)
        return false;
    for (const char *const *file = settings->suites; *file; file++)
        if (!add_sweep(session, *file, traits, error))
            return false;
    FOR_EACH (Sweep, sweep, session->sweeps)
        if (session->filter && !sweep->sides[SIDE_NEW].cases->len && session->sweeps->len > 1)
            say("--filter selects no case of %s.", sweep->suite->info.name);
    g_autoptr(GPtrArray) suites = suites_of(session, SIDE_NEW);
    g_autoptr(GPtrArray) old_suites = suites_of(session, SIDE_OLD);
    if (!settings->filter_may_name_more && !check_filter_names(session->filter, suites, error))
        return false;
    return check_parameter_names("--set", settings->parameters, suites, error) &&
           check_parameter_names("--against-set", settings->against_parameters, old_suites, error);
}

static Versus versus_of(const Settings *settings) {
    if (settings->job != JOB_TIME || settings->no_baseline)
        return VERSUS_NOTHING;
    if (settings->against)
        return VERSUS_REVISION;
    if (settings->against_parameters)
        return VERSUS_PARAMETERS;
    return settings->across ? VERSUS_AXIS : VERSUS_BASELINE;
}

static bool open_devices(Session *session, GError **error) {
    const Settings *settings = session->settings;
    g_autoptr(Child) worker = NULL;
    g_autoptr(GPtrArray) devices = choose_devices(settings, &worker, error);
    if (!devices)
        return false;
    session->device = *(DeviceFacts *)devices->pdata[0];
    session->launches = settings->job != JOB_BUILD && !settings->dry_run;
    session->probe_s = seconds_now() - session->start_s;
    g_autoptr(GString) numbers = g_string_new(NULL);
    FOR_EACH (DeviceFacts, device, devices) {
        g_string_append_printf(numbers, "%s%d", numbers->len ? "," : "", (int)device->index);
        DeviceSlot *slot = slot_new(device);
        g_ptr_array_add(session->slots, slot);
        if (session->launches)
            slot->worker = worker_client_new(&slot->device, g_steal_pointer(&worker));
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

void session_turn_to(Session *session, const Sweep *sweep, Progress *progress) {
    // Two suites may each have their own library of one name.
    if (loads_library_in_worker(sweep)) {
        if (session->sweep_in_workers && session->sweep_in_workers != sweep)
            session_retire_workers(session);
        session->sweep_in_workers = sweep;
    }
    FOR_EACH (DeviceSlot, slot, session->slots) {
        slot->environment = environment_of(session, sweep, &slot->device);
        slot->progress = progress;
        if (slot->worker)
            worker_set_mode(slot->worker, &sweep->mode);
    }
}

void session_retire_workers(Session *session) {
    session->sweep_in_workers = NULL;
    FOR_EACH (DeviceSlot, slot, session->slots)
        worker_retire(slot->worker);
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
        run->planned_cases += sweep->sides[SIDE_NEW].plan->len;
        FOR_EACH (DeviceSlot, slot, session->slots)
            environment_of(session, sweep, &slot->device);
    }
    return run_save_manifest(run, error);
}

// What the sweep needs of the run's folder.
static void equip_sweep(const Session *session, Sweep *sweep) {
    sweep->pool = session->pool;
    sweep->journal = session->journal;
    for (SideName side = 0; side < SIDE_COUNT; side++)
        FOR_EACH (const PlannedCase, planned, sweep->sides[side].plan)
            if (planned->extractor.call)
                build_pool_set_extractor(session->pool, planned->kernel.build, &planned->extractor);
    if (side_is_built(&sweep->sides[SIDE_OLD]))
        sweep->sides[SIDE_OLD].run = run_new(session->run->folder);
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
    session->journal = journal_open(folder, plans_digest(session, DIGEST_FOR_JOURNAL), error);
    if (!session->journal)
        return false;
    BuildTarget target = {device->kind,   arch,
                          settings->jobs, settings->timeout_s,
                          folder,         .must_know_files = settings->against_parameters != NULL};
    session->pool = build_pool_new(&target, error);
    if (!session->pool)
        return false;
    FOR_EACH (Sweep, sweep, session->sweeps)
        equip_sweep(session, sweep);
    return check_kernels_unchanged(session, error) && describe_run(session, error);
}

Session *session_open(const Settings *settings, GError **error) {
    g_autoptr(Session) session = g_new0(Session, 1);
    session->settings = settings;
    session->start_s = seconds_now();
    session->sweeps = g_ptr_array_new_with_free_func((GDestroyNotify)sweep_free);
    session->slots = g_ptr_array_new_with_free_func((GDestroyNotify)slot_free);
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
    g_ptr_array_unref(session->slots);
    g_clear_pointer(&session->pool, build_pool_free);
    g_clear_pointer(&session->journal, journal_close);
    g_clear_pointer(&session->folder, run_folder_close);
    g_clear_pointer(&session->filter, filter_free);
    g_clear_pointer(&session->run, run_free);
    g_ptr_array_unref(session->sweeps);
    g_mutex_clear(&session->rows_lock);
    g_free(session);
}
