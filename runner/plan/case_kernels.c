#include "plan/case_kernels.h"

#include "base/fingerprint.h"
#include "plan/placement.h"
#include "vcs/lacking.h"

static bool refuse_build(const Sweep *sweep, const Recipe *recipe, const Build *build,
                         GError **error) {
    const Side *old = &sweep->sides[SIDE_OLD];
    if (build->ends_the_run)
        return fail_mixed(error, "%s", build->note);
    if (build->status == STATUS_BUILD_FAILED && old->origin == ORIGIN_REVISION &&
        !check_failed_build(old->suite, recipe->build, build, error))
        return false;
    fail_case(error, build->status, "%s", build->note);
    case_error_set_log(*error, build->log);
    return false;
}

bool built_kernel(const Sweep *sweep, SideName side, const PlannedCase *planned,
                  const Recipe *recipe, Kernel *kernel, GError **error) {
    const Build *build = build_pool_wait(sweep->pool, recipe->build);
    if (build->status != STATUS_BUILT || build->ends_the_run)
        return refuse_build(sweep, recipe, build, error);
    const Program *program = program_of(build->program ? build->program : recipe->program, error);
    if (!program)
        return false;
    *kernel = kernel_new(build->digest, build->path, program);
    kernel->reader = recipe->reader;
    place_built_kernel(sweep, side, planned, recipe, kernel);
    return true;
}

// They may hold secrets, so a baseline keeps no copy of them.
static bool check_data_files(const Program *program, GError **error) {
    for (guint i = 0; program->data_files && i < program->data_files->len; i++) {
        UsedFile file = g_array_index(program->data_files, UsedFile, i);
        if (fingerprint_briefly(file.path) != file.digest)
            return fail(error, "it read %s, which has changed or gone since", file.path);
    }
    return true;
}

bool kernel_of_result(const Sweep *sweep, SideName name, const Result *result, Kernel *kernel,
                      GError **error) {
    const Side *side = &sweep->sides[name];
    if (side_is_built(side)) {
        const PlannedCase *planned = side_planned(side, &result->key);
        return built_kernel(sweep, name, planned, &planned->kernel, kernel, error);
    }
    if (!result->kernel)
        return fail(error, "it is a tool or a library that the baseline does not keep");
    const char *folder = sweep->run->folder;
    if (!kernels_copy(side->run->folder, folder, result->kernel, error) ||
        !kernels_get(folder, result->kernel, kernel, error) ||
        !check_data_files(kernel->program, error))
        return false;
    place_stored_kernel(sweep, &result->key, kernel);
    return true;
}
