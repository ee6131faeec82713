#include "plan/placement.h"

#include "base/memo.h"
#include "code/sharing.h"

static bool is_plain(const Kernel *kernel) {
    static Memo known; // by digest: the digest again for plain code, else ""
    if (kernel->program->kind != PROGRAM_OF_STEPS)
        return false;
    const char *answer = memo_recall(&known, kernel->digest);
    if (!answer) {
        g_autoptr(GBytes) code = file_read(kernel->path, NULL);
        answer = memo_keep(&known, kernel->digest,
                           code && code_can_share_a_process(code) ? kernel->digest : "");
    }
    return answer == kernel->digest;
}

// Configs of one library may each set its number of threads, so they too stay apart.
static const char *cpu_process(SideName side, const char *suite, const char *config,
                               const Kernel *kernel) {
    if (is_plain(kernel))
        return NULL;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    const char *parts[] = {SIDE_NAMES[side], suite, config, kernel->digest,
                           kernel->program->library_file};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        digest_add(checksum, parts[i]);
    g_autoptr(GPtrArray) blobs = program_blobs(kernel->program);
    FOR_EACH (const char, blob, blobs)
        digest_add(checksum, blob);
    return digest_finish(checksum);
}

static bool would_meet_another_library(const Sweep *sweep, const PlannedCase *planned,
                                       const Recipe *recipe) {
    if (recipe == &planned->yardstick)
        return recipe_kind(&planned->kernel) == PROGRAM_OF_LIBRARY;
    return side_is_built(&sweep->sides[SIDE_OLD]);
}

void place_built_kernel(const Sweep *sweep, SideName side, const PlannedCase *planned,
                        const Recipe *recipe, Kernel *kernel) {
    SideName owner = recipe == &planned->yardstick ? SIDE_YARDSTICK : side;
    if (kernel->program->kind == PROGRAM_OF_TOOL)
        return;
    if (!kind_is_gpu(sweep->device->kind))
        kernel->process =
            cpu_process(owner, planned->key.suite,
                        recipe == &planned->kernel ? planned->key.config : NULL, kernel);
    else if (kernel->program->kind == PROGRAM_OF_LIBRARY &&
             would_meet_another_library(sweep, planned, recipe))
        kernel->process = intern_printf("%s %s", SIDE_NAMES[owner], planned->key.suite);
    const Suite *suite = sweep->sides[side].suite;
    if (!kernel->process || !suite || !suite->old_tree.tree)
        return;
    kernel->environment = (const char *const *)suite->environment;
    const char *folder = old_tree_path(suite->old_tree, path_real("."));
    kernel->working_folder = path_exists(folder) ? folder : suite->old_tree.tree;
}

void place_stored_kernel(const Sweep *sweep, const CaseKey *key, Kernel *kernel) {
    if (!kind_is_gpu(sweep->device->kind))
        kernel->process = cpu_process(SIDE_OLD, key->suite, key->config, kernel);
}

bool loads_library_in_worker(const Sweep *sweep) {
    if (!kind_is_gpu(sweep->device->kind))
        return false;
    FOR_EACH (const PlannedCase, planned, sweep->sides[SIDE_NEW].plan) {
        const Recipe *recipes[] = {&planned->kernel, &planned->yardstick};
        for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++)
            if (recipe_kind(recipes[i]) == PROGRAM_OF_LIBRARY &&
                !would_meet_another_library(sweep, planned, recipes[i]))
                return true;
    }
    return false;
}
