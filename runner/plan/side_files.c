#include "plan/side_files.h"

#include "base/files.h"
#include "execute/tool.h"
#include "suite/external_code.h"
#include "vcs/prepare.h"
#include "vcs/trees.h"

static const char ADVICE[] = "Put the parameter into the name of the folder or the file that the "
                             "step builds, so that each side has its own";

GPtrArray *files_of_case(const Sweep *sweep, const PlannedCase *planned, const CheckReply *reply) {
    GPtrArray *files = external_files(planned);
    g_autoptr(json_object) request = json_parse(planned->kernel.build);
    add_listed_files(files, json_get_text(request, "file"));
    add_listed_files(files, build_pool_wait(sweep->pool, planned->kernel.build)->files);
    g_autoptr(GPtrArray) used = listed_files(reply->libraries);
    add_listed_files(used, reply->data_files);
    const char *own_kernels = path_absolute(path_join(sweep->run->folder, "kernels"));
    FOR_EACH (const char, file, used)
        if (!path_is_within(file, own_kernels))
            g_ptr_array_add(files, (char *)path_absolute(file));
    return files;
}

bool check_prepare_steps(const Sweep *sweep, GError **error) {
    for (SideName name = 0; name < SIDE_COUNT; name++) {
        const Side *side = &sweep->sides[name];
        if (side->origin == ORIGIN_REVISION && !prepare_check_reads(side->suite, error)) {
            discard_tree(side->suite);
            return false;
        }
    }
    return true;
}

// The old side's step runs last. What a revision's writes outside its tree is not even its own: the
// new side's step writes there again in each run.
static bool may_use_overwritten_files(const Sweep *sweep, SideName name) {
    const Side *old = &sweep->sides[SIDE_OLD];
    bool is_exposed = sweep->has_second_prepare ? name == SIDE_NEW : old->origin == ORIGIN_REVISION;
    return is_exposed && prepare_may_have_shared_outputs(old->suite);
}

bool are_files_checked(const Sweep *sweep, SideName name) {
    return sweep->sides[name].origin == ORIGIN_REVISION || sweep->has_second_prepare ||
           may_use_overwritten_files(sweep, name);
}

static bool check_not_overwritten(Sweep *sweep, SideName name, const char *file, GError **error) {
    const Suite *old = sweep->sides[SIDE_OLD].suite;
    if (!may_use_overwritten_files(sweep, name) || !prepare_wrote_shared_file(old, file))
        return true;
    if (sweep->has_second_prepare)
        return fail_mixed(
            error,
            "--against-set: the old side's 'prepare' step wrote %s, which the new side uses. %s",
            path_absolute(file), ADVICE);
    sweep->shared_output = path_absolute(file);
    return fail_mixed(error,
                      "the 'prepare' step of %.10s wrote %s, which both sides would use. Make the "
                      "step build and install within the checkout, so that each side has its own",
                      old->info.commit, sweep->shared_output);
}

void restore_shared_output(Sweep *sweep, GError **error) {
    const char *file = sweep->shared_output;
    if (!file)
        return;
    discard_tree(sweep->sides[SIDE_OLD].suite);
    bool is_restored = false;
    if (sweep->sides[SIDE_NEW].origin == ORIGIN_WORKING_TREE) {
        g_autoptr(GError) failure = NULL;
        is_restored = prepare_wrote_shared_file(sweep->suite, file) ||
                      (prepare_working_tree(sweep->suite, sweep->settings, &failure) &&
                       prepare_wrote_shared_file(sweep->suite, file));
    }
    g_autoptr(GError) cause = g_steal_pointer(error);
    (void)fail_mixed(error, "%s.\n%s %s", cause->message, file,
                     is_restored ? "held the old revision's build, and your own 'prepare' step has "
                                   "written it again."
                                 : "now holds the old revision's build, so install yours again.");
}

bool check_tool_files(Sweep *sweep, SideName name, const DeviceSlot *slot, const Kernel *kernel,
                      GError **error) {
    if (!kernel->program->tool || !may_use_overwritten_files(sweep, name))
        return true;
    g_autoptr(GPtrArray) files = listed_files(tool_files(slot, kernel));
    HOLD(sweep->lock);
    FOR_EACH (const char, file, files)
        if (!check_not_overwritten(sweep, name, file, error))
            return false;
    return true;
}

bool check_case_files(Sweep *sweep, SideName name, GPtrArray *files, GError **error) {
    Side *side = &sweep->sides[name];
    HOLD(sweep->lock);
    FOR_EACH (char, file, files) {
        if (g_hash_table_contains(side->files, file))
            continue;
        if (side->origin == ORIGIN_REVISION &&
            !old_tree_check_file(side->suite->old_tree, file, error))
            return false;
        if (!check_not_overwritten(sweep, name, file, error))
            return false;
        g_hash_table_add(side->files, file);
    }
    return true;
}

const char *files_new_to_side(Sweep *sweep, SideName name, GPtrArray *files) {
    g_autoptr(GString) list = g_string_new(NULL);
    HOLD(sweep->lock);
    FOR_EACH (const char, file, files)
        if (!g_hash_table_contains(sweep->sides[name].files, file))
            g_string_append_printf(list, "%s\n", file);
    return list->len ? intern(list->str) : NULL;
}

static bool have_same_files(const Side *old, const Side *fresh) {
    g_autoptr(GList) files = g_hash_table_get_keys(old->files);
    for (GList *file = files; file; file = file->next)
        if (!g_hash_table_contains(fresh->files, file->data))
            return false;
    return files && g_hash_table_size(old->files) == g_hash_table_size(fresh->files);
}

// What else a tool reads is not among its side's files, so a command that differs may lead to each
// side's own files.
static bool have_other_commands(const Side *old, const Side *fresh) {
    FOR_EACH (const PlannedCase, planned, old->plan) {
        const PlannedCase *partner = side_planned(fresh, &planned->key);
        if (partner && recipe_kind(&planned->kernel) == PROGRAM_OF_TOOL &&
            planned->kernel.program != partner->kernel.program)
            return true;
    }
    return false;
}

bool check_sides_are_apart(const Sweep *sweep, GError **error) {
    const Side *old = &sweep->sides[SIDE_OLD], *fresh = &sweep->sides[SIDE_NEW];
    if (sweep->has_second_prepare && have_same_files(old, fresh) &&
        !have_other_commands(old, fresh))
        return fail_mixed(
            error,
            "--against-set changes the 'prepare' step of %s, but both sides use the same files. %s",
            sweep->suite->info.file, ADVICE);
    return true;
}
