#include "vcs/repository.h"

#include "base/text.h"
#include "vcs/git.h"
#include "vcs/survey.h"

// The path may be of something that `prepare` has yet to build.
static void add_checkout_of(GPtrArray *tops, const char *path) {
    const char *folder = path_real(path);
    while (!path_exists(path_join(folder, ".git")) && strlen(folder) > 1)
        folder = path_folder(folder);
    const char *top = path_exists(path_join(folder, ".git")) ? git_top(folder, NULL) : NULL;
    if (top && !g_ptr_array_find(tops, top, NULL))
        g_ptr_array_add(tops, (char *)top);
}

// The checkouts that the suite's toolchain and parameters lead into. If there are none, those that
// its other paths do.
static GPtrArray *checkouts_used(Survey *survey, const char *file, const DeviceFacts *device,
                                 const Settings *settings) {
    GPtrArray *tops = g_ptr_array_new();
    g_autoptr(Suite) suite = survey_load(survey, file, device, settings, NULL);
    if (suite && suite->tool)
        add_checkout_of(tops, suite->tool);
    for (const char *const *each = settings->parameters; each && *each; each++) {
        const char *value = with_home_written_out(strchr(*each, '=') + 1);
        if (strchr(value, '/') || path_exists(value))
            add_checkout_of(tops, value);
    }
    const char *folder = path_real(path_folder(file));
    g_autoptr(GPtrArray) names = tops->len ? g_ptr_array_new() : survey_names(survey);
    FOR_EACH (const char, name, names) {
        const char *path = intern_take(g_canonicalize_filename(name, folder));
        if (!path_is_within(path, folder) && path_exists(path))
            add_checkout_of(tops, path);
    }
    return tops;
}

// A relative path by which the suite names something in that checkout, or NULL.
static const char *relative_path_into(const char *top, const char *file, const Survey *survey) {
    const char *folder = path_real(path_folder(file));
    g_autoptr(GPtrArray) names = survey_names(survey);
    FOR_EACH (const char, name, names) {
        const char *path = intern_take(g_canonicalize_filename(name, folder));
        if (!g_path_is_absolute(name) && !path_is_within(path, folder) && path_is_within(path, top))
            return name;
    }
    return NULL;
}

static void warn_of_other_checkouts(const char *file, const char *own, GPtrArray *used,
                                    const Survey *survey) {
    FOR_EACH (const char, top, used) {
        bool is_submodule = path_is_within(top, own) && git_tracks(own, top);
        if (top == own || is_submodule)
            continue;
        const char *relative = relative_path_into(top, file, survey);
        if (relative)
            say("The revisions are of %s, which holds %s. They are checked out in the cache, where "
                "%s may lead nowhere. For both sides to use %s as it is now, name it by an "
                "absolute "
                "path. For revisions of that checkout, add --repository %s",
                own, file, relative, top, text_shell_word(top));
        else
            say("The revisions are of %s, which holds %s, so both sides use %s as it is now. For "
                "revisions of that checkout, add --repository %s",
                own, file, top, text_shell_word(top));
    }
}

const char *repository_find(const char *file, const DeviceFacts *device, const Settings *settings,
                            GError **error) {
    if (settings->repository) {
        const char *top = git_top(with_home_written_out(settings->repository), error);
        if (!top)
            g_prefix_error(error, "--repository %s must be a git checkout: ", settings->repository);
        return top;
    }
    g_autoptr(Survey) survey = survey_new();
    g_autoptr(GPtrArray) used = checkouts_used(survey, file, device, settings);
    g_autoptr(GError) refusal = NULL;
    const char *own = git_top(path_folder(file), &refusal);
    if (own) {
        warn_of_other_checkouts(file, own, used, survey);
        return own;
    }
    if (used->len > 1) {
        fail(error, "%s uses both %s and %s; say with --repository DIR which the revisions are of",
             file, (const char *)used->pdata[0], (const char *)used->pdata[1]);
        return NULL;
    }
    const char *top = used->len ? used->pdata[0] : git_top(".", NULL);
    if (!top)
        fail(error,
             "%s is in no git checkout; name the one that the revisions are of with --repository "
             "DIR (%s)",
             file, refusal->message);
    return top;
}
