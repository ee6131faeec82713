#include "build/reads.h"

#include "base/files.h"
#include "base/fingerprint.h"
#include "build/watch.h"

// File times advance in steps, so a file this fresh may change again and keep its stamp.
static const double UNSETTLED_S = 2;
// A line that starts with this names the only folder for which the list holds.
enum { ONLY_IN = '@' };

// The cells of a line of a list, with tabs between.
enum { TOUCH, STATE, STAMP, PATH, CELLS };

typedef struct {
    Touch touch;
    const char *stamp, *path; // the stamp is from the first touch
    bool was_sought;          // before the build wrote it
} Touched;

static bool is_left_out(const char *path, ReadsScope scope, const char *real_scratch) {
    return path_is_within(path, "/proc") || path_is_within(path, "/sys") ||
           path_is_within(path, "/dev") || path_is_within(path, scope.scratch) ||
           path_is_within(path, real_scratch) ||
           (scope.is_in_process && (g_str_has_suffix(path, ".so") || strstr(path, ".so.")));
}

// Keeps the touch that says most of a file. What the build wrote before reading is its own.
static void add_touch(Touched *known, Touch touch, const char *stamp) {
    bool was_read = known->touch == TOUCH_READ && !g_str_equal(known->stamp, "absent");
    if (known->touch == TOUCH_LINK)
        known->stamp = stamp;
    if (touch == TOUCH_WRITE && !was_read && !g_str_equal(known->stamp, "folder"))
        known->touch = TOUCH_WRITE;
    else if (touch != TOUCH_WRITE && (known->touch == TOUCH_LOOK || known->touch == TOUCH_LINK) &&
             touch != TOUCH_LINK)
        known->touch = touch;
}

// Each file once, in the order of the log.
static GPtrArray *parse_log(const char *log, ReadsScope scope, bool *is_complete) {
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    const char *real_scratch = path_real(scope.scratch);
    *is_complete = true;
    for (char **line = lines; *line && **line; line++) {
        const char *tab = strchr(*line, '\t');
        *is_complete &= tab && **line != TOUCH_UNKNOWN;
        if (!tab || **line == TOUCH_UNKNOWN || is_left_out(tab + 1, scope, real_scratch))
            continue;
        Touched touched = {(Touch) * *line, intern_until(*line + 1, "\t"), intern(tab + 1)};
        Touched *known = g_hash_table_lookup(by_path, touched.path);
        touched.was_sought = touched.touch != TOUCH_WRITE;
        if (known) {
            add_touch(known, touched.touch, touched.stamp);
        } else {
            g_ptr_array_add(files, g_memdup2(&touched, sizeof touched));
            g_hash_table_insert(by_path, (char *)touched.path, files->pdata[files->len - 1]);
        }
    }
    return files;
}

// What a build could have learnt of the file, by that touch.
static const char *state_of(Touch touch, const char *path, const char *stamp) {
    g_autofree char *target = g_file_read_link(path, NULL);
    const char *contents = stamp;
    if (touch == TOUCH_LINK) {
        contents = "";
    } else if (touch == TOUCH_LIST && g_str_equal(stamp, "folder")) {
        g_autoptr(GPtrArray) names = folder_list(path);
        g_ptr_array_add(names, NULL);
        contents = digest_text(intern_take(g_strjoinv("/", (char **)names->pdata)));
    } else if (strchr(stamp, '.')) {
        contents = fingerprint_path(path);
    }
    return target ? intern_printf("%s>%s", contents, digest_text(target)) : intern(contents);
}

// The stamp, if it can stand for the state as long as it stays the same.
static const char *shortcut_of(Touch touch, const char *path, const char *stamp) {
    struct stat status;
    bool is_settled = touch != TOUCH_LINK && lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                      wall_clock_s() - seconds_of(status.st_ctim) > UNSETTLED_S;
    return is_settled ? stamp : "";
}

static bool share_first_folder(const char *path, const char *other) {
    size_t length = 1 + strcspn(other + 1, "/");
    return strncmp(path, other, length) == 0 && path[length] == '/';
}

// A compiler may have reached a file of the project by a path that does not start at the folder.
// In another tree it would reach another file.
static bool may_be_of_the_project(const Touched *file, const char *folder,
                                  const char *real_folder) {
    bool is_above = path_is_within(folder, file->path) || path_is_within(real_folder, file->path);
    return !is_above &&
           (share_first_folder(file->path, folder) || share_first_folder(file->path, real_folder));
}

// A file that the build made because it found none, or an old one. The next build may find it
// edited, and take it as it is.
static bool is_kept_for_next_time(const Touched *file, const char *stamp) {
    return file->was_sought && !g_str_equal(stamp, "absent") && !g_str_equal(stamp, "folder");
}

const char *reads_list(const char *log, ReadsScope scope) {
    bool is_complete, is_portable = true;
    g_autoptr(GPtrArray) files = parse_log(log, scope, &is_complete);
    g_autoptr(GString) list = g_string_new(NULL);
    const char *real_folder = path_real(scope.folder);
    if (!is_complete)
        return NULL;
    FOR_EACH (const Touched, file, files) {
        char stamp[STAMP_BYTES];
        file_stamp(file->path, stamp);
        if (file->touch == TOUCH_WRITE && !is_kept_for_next_time(file, stamp))
            continue;
        const char *state = state_of(file->touch, file->path, stamp);
        file_stamp(file->path, stamp);
        if (file->touch != TOUCH_LINK && file->touch != TOUCH_WRITE &&
            !g_str_equal(stamp, file->stamp)) {
            if (g_str_equal(stamp, "absent") && path_is_within(file->path, g_get_tmp_dir()) &&
                !path_is_within(file->path, real_folder))
                continue; // a temporary file that was renamed into place
            return NULL;
        }
        const char *path = file->path;
        const char *base = path_is_within(path, scope.folder) ? scope.folder : real_folder;
        if (strlen(base) > 1 && path_is_within(path, base))
            path = intern_printf(".%s", path + strlen(base));
        else if (may_be_of_the_project(file, scope.folder, real_folder))
            is_portable = false;
        g_string_append_printf(list, "%c\t%s\t%s\t%s\n", file->touch, state,
                               shortcut_of(file->touch, file->path, stamp), path);
    }
    if (!is_portable)
        g_string_append_printf(list, "%c\t\t\t%s\n", ONLY_IN, real_folder);
    return intern(list->str);
}

// Moves past one line. Its path is made absolute.
static GStrv next_line(const char **list, const char *folder) {
    const char *end = strchr(*list, '\n');
    g_autofree char *line = end ? g_strndup(*list, (gsize)(end - *list)) : NULL;
    if (!line)
        return NULL;
    *list = end + 1;
    GStrv cells = g_strsplit(line, "\t", CELLS);
    if (*cells[PATH] == '.') {
        g_autofree char *relative = cells[PATH];
        cells[PATH] = g_strconcat(folder, relative + 1, NULL);
    }
    return cells;
}

static bool line_holds(char **cells, const char *folder) {
    if (*cells[TOUCH] == ONLY_IN)
        return g_str_equal(cells[PATH], path_real(folder));
    char stamp[STAMP_BYTES];
    file_stamp(cells[PATH], stamp);
    return g_str_equal(stamp, cells[STAMP]) ||
           g_str_equal(state_of((Touch)*cells[TOUCH], cells[PATH], stamp), cells[STATE]);
}

bool reads_hold(const char *list, const char *folder) {
    while (*list) {
        g_auto(GStrv) cells = next_line(&list, folder);
        if (!cells || !line_holds(cells, folder))
            return false;
    }
    return true;
}

const char *reads_files_of_list(const char *list, const char *folder) {
    g_autoptr(GString) paths = g_string_new(NULL);
    while (*list) {
        g_auto(GStrv) cells = next_line(&list, folder);
        if (*cells[TOUCH] == TOUCH_READ && !g_str_has_prefix(cells[STATE], "absent"))
            g_string_append_printf(paths, "%s\n", cells[PATH]);
    }
    return intern(paths->str);
}

const char *reads_files_of_log(const char *log, ReadsScope scope) {
    bool is_complete;
    g_autoptr(GPtrArray) files = parse_log(log, scope, &is_complete);
    g_autoptr(GString) paths = g_string_new(NULL);
    FOR_EACH (const Touched, file, files)
        if (file->touch == TOUCH_READ && !g_str_equal(file->stamp, "absent"))
            g_string_append_printf(paths, "%s\n", file->path);
    return intern(paths->str);
}

const char *reads_outputs_of_log(const char *log) {
    g_autoptr(GString) paths = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *tab = strchr(*line, '\t'), stamp[STAMP_BYTES];
        if (**line != TOUCH_WRITE || !tab || !g_file_test(tab + 1, G_FILE_TEST_IS_REGULAR))
            continue;
        *tab = '\0';
        file_stamp(tab + 1, stamp);
        if (!g_str_equal(stamp, *line + 1))
            g_string_append_printf(paths, "%s\n", tab + 1);
    }
    return intern(paths->str);
}
