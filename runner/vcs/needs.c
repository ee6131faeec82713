#include "vcs/needs.h"

#include "vcs/git.h"
#include "vcs/outputs.h"
#include "vcs/product.h"
#include "vcs/renames.h"
#include "vcs/survey.h"

#include <unistd.h>

// How a file came to be named, which says where it is sought and how it is read in turn.
typedef enum { AS_PATH, AS_WORD, AS_INCLUDE } Naming;

typedef struct {
    Needs *needs;
    const char *file, *folder; // the suite's
    const char *commit;
    OldTree places;          // with a stand-in for the tree, which is not known yet
    const char *suite_top;   // of the suite's own checkout; NULL if it has none
    GHashTable *in_revision; // absolute paths, as if it were checked out in the working tree
    GHashTable *by_path;     // Need, or NULL for a file that may not be borrowed
    GHashTable *scripts;     // those that have been read as one
    GPtrArray *folders;      // that were named, and so may be searched
    Renames *renames;
    bool is_early, is_in_prepare;
    bool only_renamed; // within a file that the revision has under another name
    GError **error;
} Search;

static void follow_names(Search *search, GHashTable *set, const char *folder, Naming naming);

static bool revision_has(const Search *search, const char *path) {
    // What lies in one of its submodules, or behind one of its links, is its own too.
    for (; path_is_within(path, search->places.checkout) && strlen(path) > 1;
         path = path_folder(path))
        if (g_hash_table_contains(search->in_revision, path))
            return true;
    return false;
}

// NULL for a binary, which may be too large to read whole.
static char *read_if_text(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file)
        return NULL;
    size_t size = g_mapped_file_get_length(file);
    const char *bytes = size ? g_mapped_file_get_contents(file) : "";
    return memchr(bytes, '\0', size) ? NULL : g_strndup(bytes, size);
}

// The suite may have a repository of its own, beside the one that it measures or inside it.
static bool is_in_measured_repository(const Search *search, const char *path) {
    const char *measured = search->places.checkout, *own = search->suite_top;
    bool own_is_inside = own && path_is_within(own, measured) && strlen(own) > strlen(measured);
    return path_is_within(path, measured) && !(own_is_inside && path_is_within(path, own));
}

static bool is_source(const Search *search, const char *path) {
    bool is_output = is_output_of_prepare(search->file, path);
    bool is_measured = is_in_measured_repository(search, path);
    if (!is_measured && !search->suite_top)
        return !is_output;
    const char *top = is_measured ? search->places.checkout : search->suite_top;
    return is_output ? git_tracks(top, path) : git_sees(top, path);
}

static Need *add_need(Search *search, const char *path) {
    const char *checkout = search->places.checkout, *home = search->places.suite_home;
    const char *top = home && !path_is_within(path, checkout) ? home : checkout;
    Need *need = g_new0(Need, 1);
    need->path = path;
    const char *name = path_is_within(path, top) ? path + strlen(top) : path;
    need->name = intern(name + (*name == '/'));
    need->is_early = search->is_early;
    need->is_for_prepare = search->is_in_prepare;
    g_ptr_array_add(search->needs->list, need);
    g_hash_table_insert(search->by_path, (char *)path, need);
    return need;
}

// Through a link to a folder elsewhere, the old side's `prepare` could build over the new side's.
static void add_link(Search *search, const char *path, const char *target) {
    if (g_hash_table_contains(search->by_path, path) || revision_has(search, path))
        return;
    Need *need = add_need(search, path);
    need->link_target = target;
    bool is_shared_on_purpose = path == target && path_is_within(path, search->places.checkout);
    if (search->is_in_prepare && !is_in_working_tree(search->places, target))
        need->is_early = is_shared_on_purpose;
}

// A relative path may lead to what both sides share, such as an SDK beside the checkout.
static void link_to_shared(Search *search, const char *path) {
    const char *outermost = NULL;
    for (; !is_in_working_tree(search->places, path) &&
           !path_is_within(search->places.checkout, path) && !path_is_within(search->folder, path);
         path = path_folder(path))
        outermost = path;
    if (outermost)
        add_link(search, outermost, outermost);
}

// Borrows the first link on the way as a link, since a copy would hold the new code behind it.
// Gives the path that it leads to, or NULL if there is no link.
static const char *pass_link(Search *search, const char *path) {
    const char *link = NULL;
    for (const char *part = path; is_in_working_tree(search->places, part) && strlen(part) > 1;
         part = path_folder(part))
        if (g_file_test(part, G_FILE_TEST_IS_SYMLINK))
            link = part;
    if (!link)
        return NULL;
    const char *target = path_real(link);
    if (path_is_within(target, search->places.checkout) || is_source(search, link))
        add_link(search, link, target);
    return path_real(path);
}

// A shell writes the home folder out only when it runs, too late for the path to be led.
static void refuse_fixed_path(Search *search, const char *where, const char *text) {
    const char *written = with_home_written_out(text);
    if (!*search->error && old_tree_text(search->places, written) != written)
        fail(search->error,
             "%s names the working tree by a path that cannot be led into the revision, in '%s'. "
             "Make the path relative, or pass it from the suite as an argument",
             where, text);
}

static void read_includes(Search *search, const char *path, const char *text) {
    g_autoptr(GRegex) include =
        g_regex_new("^\\s*#?\\s*(?:include|\\.include)\\s*[\"<]([^\">\\n]+)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    add_matches(names, include, text);
    follow_names(search, names, path_folder(path), AS_INCLUDE);
}

static void read_script(Search *search, const Need *need) {
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(need->text, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (*g_strstrip(*line) == '#')
            continue;
        refuse_fixed_path(search, need->path, *line);
        add_names_in(names, *line);
    }
    g_autoptr(GPtrArray) modules = g_str_has_suffix(need->path, ".py") ? texts_of_set(names) : NULL;
    for (guint i = 0; modules && i < modules->len; i++) {
        g_autofree char *module = g_strdelimit(g_strdup(modules->pdata[i]), ".", '/');
        g_hash_table_add(names, (char *)intern_printf("%s.py", module));
        g_hash_table_add(names, (char *)intern_printf("%s/__init__.py", module));
    }
    follow_names(search, names, path_folder(need->path), AS_WORD);
}

static bool is_script(const char *path, Naming naming) {
    static const char NO_SCRIPT[] = "\\.([ch](c|h|pp|xx)?|cuh?|hip|cl|inc|inl|s|ll|mlir|csv|tsv)$";
    return g_str_has_suffix(path, ".py") ||
           (naming == AS_WORD && !g_regex_match_simple(NO_SCRIPT, path, G_REGEX_CASELESS, 0));
}

static Need *take_file(Search *search, const char *path) {
    g_autofree char *text = read_if_text(path);
    if (!text || !is_source(search, path)) {
        g_hash_table_insert(search->by_path, (char *)path, NULL);
        return NULL;
    }
    bool has_history = is_in_measured_repository(search, path);
    const char *earlier_name =
        has_history ? renames_earlier_name(search->renames, path, search->error) : NULL;
    if (!earlier_name && search->only_renamed)
        return NULL;
    Need *need = add_need(search, path);
    need->earlier_name = earlier_name;
    need->is_executable = access(path, X_OK) == 0;
    need->text = earlier_name ? NULL : g_strdup(text);
    search->needs->names_revision |= earlier_name != NULL;

    // The headers of a file that has moved may have moved with it, but new ones are not its own.
    Search within = *search;
    within.only_renamed = earlier_name;
    read_includes(&within, path, text);
    return need;
}

static void follow_file(Search *search, const char *path, Naming naming) {
    const char *behind_link = pass_link(search, path);
    path = behind_link ? behind_link : path;
    if (*search->error || !is_in_working_tree(search->places, path) ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    if (revision_has(search, path)) {
        search->needs->names_revision |= naming == AS_WORD;
        return;
    }
    void *known;
    Need *need = g_hash_table_lookup_extended(search->by_path, path, NULL, &known)
                     ? known
                     : take_file(search, path);
    bool is_suite = need == search->needs->list->pdata[0];
    if (need && need->text && !is_suite && is_script(path, naming) &&
        g_hash_table_add(search->scripts, need))
        read_script(search, need);
}

// NULL if there is nothing by that name.
static const char *existing_path(const char *name, const char *folder) {
    g_autofree char *path = g_canonicalize_filename(name, folder);
    return path_exists(path) ? intern(path) : NULL;
}

// The old side's `prepare` would build over it, and both sides would then run one build.
static void refuse_shared_output(Search *search, const char *path, Naming naming) {
    // A word may name a log or a compiler's cache, which does no harm.
    bool is_program = g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0;
    bool is_used = naming != AS_WORD || is_program;
    bool is_shared = old_tree_path(search->places, path) == path &&
                     !path_is_within(path, search->places.checkout);
    bool changes_anyway =
        path_is_within(g_get_home_dir(), path) || path_is_within(g_get_tmp_dir(), path);
    if (!*search->error && is_used && is_shared && !changes_anyway &&
        is_output_of_prepare(search->file, path))
        fail(search->error,
             "%s: the 'prepare' step writes %s, which both sides would use. Make it build in the "
             "suite's folder or in the checkout, so that each side has its own",
             search->file, path);
}

static void follow_place(Search *search, const char *name, const char *folder, Naming naming) {
    const char *path = existing_path(name, folder);
    if (!path)
        return;
    if (g_path_is_absolute(name))
        refuse_shared_output(search, path, naming);
    if (is_in_working_tree(search->places, path))
        follow_file(search, path, naming);
    else if (!g_path_is_absolute(name))
        link_to_shared(search, path);
    else
        follow_file(search, path_real(path), naming);
}

// A borrowed header must not hide one that the revision has further along the search path.
static void follow_include(Search *search, const char *name, const char *folder) {
    if (existing_path(name, folder)) {
        follow_place(search, name, folder, AS_INCLUDE);
        return;
    }
    FOR_EACH (const char, other, search->folders)
        if (revision_has(search, intern_take(g_canonicalize_filename(name, other))))
            return;
    FOR_EACH (const char, other, search->folders)
        follow_place(search, name, other, AS_INCLUDE);
}

// A command may change its folder, and a script's "$ROOT/src/a.c" starts at one that is not known.
static void follow_word(Search *search, const char *name, const char *folder) {
    static const struct {
        const char *program, *file;
    } IMPLIED[] = {{"make", "Makefile"},
                   {"make", "makefile"},
                   {"make", "GNUmakefile"},
                   {"cmake", "CMakeLists.txt"},
                   {"meson", "meson.build"}};
    follow_place(search, name, folder, AS_WORD);
    const char *rest = name;
    if (*name == '$' || (*name == '/' && !path_exists(name)))
        rest = strchr(name, '/') ? strchr(name, '/') + 1 : name;
    FOR_EACH (const char, other, search->folders) {
        const char *path = existing_path(rest, other);
        if (path)
            follow_file(search, path, AS_WORD);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(IMPLIED); i++)
        if (g_str_equal(name, IMPLIED[i].program))
            follow_word(search, IMPLIED[i].file, folder);
}

static void add_folder(Search *search, const char *name, const char *folder) {
    const char *path = existing_path(name, folder);
    if (path && g_file_test(path, G_FILE_TEST_IS_DIR) &&
        is_in_working_tree(search->places, path_real(path)) &&
        !g_ptr_array_find(search->folders, path, NULL))
        g_ptr_array_add(search->folders, (char *)path);
}

static void follow_names(Search *search, GHashTable *set, const char *folder, Naming naming) {
    g_autoptr(GPtrArray) names = texts_of_set(set);
    FOR_EACH (const char, name, names)
        add_folder(search, name, folder);
    FOR_EACH (const char, name, names) {
        if (naming == AS_INCLUDE)
            follow_include(search, name, folder);
        else if (naming == AS_WORD)
            follow_word(search, name, folder);
        else
            follow_place(search, name, folder, AS_PATH);
    }
}

static void follow_words(Search *search, GPtrArray *words) {
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    FOR_EACH (const char, word, words) {
        add_names_in(names, word);
        refuse_fixed_path(search, search->file, old_tree_text(search->places, word));
    }
    follow_names(search, names, search->folder, AS_WORD);
}

static void follow_prepare(Search *search, json_object *commands) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (size_t step = 0; step < json_length(commands); step++)
        for (size_t i = 0; i < json_length(json_at(commands, step)); i++)
            g_ptr_array_add(words,
                            (char *)json_object_get_string(json_at(json_at(commands, step), i)));
    search->is_in_prepare = true;
    follow_words(search, words);
    search->is_in_prepare = false;
}

static void follow_survey(Search *search, const Survey *survey) {
    g_autoptr(GPtrArray) names = survey_names(survey);
    g_autoptr(GPtrArray) words = texts_of_set(survey->words);
    FOR_EACH (const char, name, names)
        add_folder(search, name, search->folder);
    follow_names(search, survey->paths, search->folder, AS_PATH);
    follow_words(search, words);
    // The cases may have named more folders to search for headers.
    FOR_EACH (const Need, need, search->needs->list)
        if (need->text)
            read_includes(search, need->path, need->text);
}

static void add_usual_folders(Search *search) {
    add_folder(search, search->folder, NULL);
    add_folder(search, path_real("."), NULL);
    for (const char *const *name = TEXTS("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"); *name;
         name++) {
        g_auto(GStrv) folders = g_strsplit(g_getenv(*name) ? g_getenv(*name) : "", ":", -1);
        for (char **folder = folders; *folder; folder++)
            add_folder(search, *folder, search->folder);
    }
}

static void mark_if_replacement(Search *search, Need *need, GPtrArray *entries) {
    const char *top = search->places.checkout;
    const char *how = is_in_measured_repository(search, need->path)
                          ? product_replaced_by(need, search->needs, top, search->commit, entries)
                          : NULL;
    if (how)
        need->replacement = intern_printf("the borrowed %s %s", need->name, how);
    else if (renames_may_hide(search->renames, need->path, need->text, entries))
        need->replacement = intern_printf(
            "the borrowed %s seems to have replaced a file of the revision", need->name);
    if (how && need->is_for_prepare)
        search->needs->built_in = need->replacement;
}

static bool search_suite(Search *search, const DeviceFacts *device, const Settings *settings) {
    g_autoptr(Survey) survey = survey_new();
    g_autoptr(Suite) suite = survey_load(survey, search->file, device, settings, search->error);
    if (!suite)
        return false;
    search->is_early = true;
    Need *own =
        add_need(search, path_join(search->folder, intern_take(g_path_get_basename(search->file))));
    if (!g_file_get_contents(search->file, &own->text, NULL, search->error))
        return false;
    search->needs->prepare = intern(json_compact(suite->prepare));
    add_usual_folders(search);
    follow_prepare(search, suite->prepare);
    follow_survey(search, survey);

    search->is_early = false;
    g_autoptr(GPtrArray) entries = survey_cases(survey, suite, settings);
    follow_survey(search, survey);
    FOR_EACH (Need, need, search->needs->list)
        if (need != own && need->text)
            mark_if_replacement(search, need, entries);
    return !*search->error;
}

static void need_free(void *need) {
    g_free(((Need *)need)->text);
    g_free(need);
}

Needs *needs_find(const char *file, const char *top, const char *commit, const DeviceFacts *device,
                  const Settings *settings, GError **error) {
    g_auto(GStrv) files = git_files(top, commit, error);
    if (!files)
        return NULL;
    g_autoptr(GHashTable) in_revision =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **name = files; *name; name++)
        g_hash_table_add(in_revision, g_build_filename(top, *name, NULL));

    const char *folder = path_real(path_folder(file)), *suite_top = git_top(folder, NULL);
    g_autoptr(Needs) needs = g_new0(Needs, 1);
    needs->list = g_ptr_array_new_with_free_func(need_free);
    if (!path_is_within(folder, top))
        needs->suite_home = suite_top ? suite_top : folder;
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) scripts = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_autoptr(Renames) renames = renames_new(top, commit);
    Search search = {.needs = needs,
                     .file = file,
                     .folder = folder,
                     .commit = commit,
                     .places = {top, path_join(cache_path("trees"), top), needs->suite_home},
                     .suite_top = suite_top,
                     .in_revision = in_revision,
                     .by_path = by_path,
                     .scripts = scripts,
                     .folders = folders,
                     .renames = renames,
                     .error = error};
    return search_suite(&search, device, settings) ? g_steal_pointer(&needs) : NULL;
}

void needs_free(Needs *needs) {
    g_ptr_array_unref(needs->list);
    g_free(needs);
}

const char *needs_digest(const Needs *needs) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(checksum, needs->prepare);
    FOR_EACH (const Need, need, needs->list) {
        // The suite's file is read only while the tree is locked, so it can be replaced there.
        bool is_only_loaded =
            need_index == 0 && !strstr(needs->prepare, strrchr(need->path, '/') + 1);
        digest_add(checksum, need->path);
        digest_add(checksum, is_only_loaded ? NULL : need->text);
        digest_add(checksum, need->link_target);
        digest_add(checksum, need->earlier_name);
        digest_add(checksum, need->is_executable ? "executable" : NULL);
        digest_add(checksum, need->is_early ? "early" : NULL);
    }
    return digest_finish(checksum);
}
