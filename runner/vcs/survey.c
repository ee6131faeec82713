#include "vcs/survey.h"

Survey *survey_new(void) {
    Survey survey = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return g_memdup2(&survey, sizeof survey);
}

void survey_free(Survey *survey) {
    g_hash_table_unref(survey->paths);
    g_hash_table_unref(survey->words);
    g_free(survey);
}

Suite *survey_load(Survey *survey, const char *file, const DeviceFacts *device,
                   const Settings *settings, GError **error) {
    SuiteInputs inputs = {settings->parameters, settings->shapes, .survey = survey};
    return suite_load(file, device, inputs, error);
}

GPtrArray *texts_of_set(GHashTable *set) {
    GPtrArray *texts = g_ptr_array_new();
    GHashTableIter members;
    g_hash_table_iter_init(&members, set);
    for (void *text; g_hash_table_iter_next(&members, &text, NULL);)
        g_ptr_array_add(texts, text);
    sort_texts(texts);
    return texts;
}

void add_matches(GHashTable *set, const GRegex *pattern, const char *text) {
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_add(set, (char *)intern_take(g_match_info_fetch(match, 1)));
}

typedef struct {
    GRegex *pattern;
    GHashTable *found;
} Entries;

static void note_entries(const WalkedCase *walked, void *context) {
    Entries *entries = context;
    if (walked->description)
        add_matches(entries->found, entries->pattern, json_compact(walked->description));
}

GPtrArray *survey_cases(Survey *survey, Suite *suite, const Settings *settings) {
    // A member named "entry" at any depth, which may be in JSON that is itself quoted.
    g_autoptr(GRegex) entry = g_regex_new("\"entry\\\\*\":\\\\*\"(\\w+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    g_autoptr(Filter) filter = settings->filter ? filter_parse(settings->filter, NULL) : NULL;
    Walk walk = {.level = settings->level,
                 .filter = filter,
                 .with_kernels = true,
                 .visit = note_entries,
                 .context = &(Entries){entry, found}};
    if (!suite_walk(suite, &walk, NULL)) {
        // An adapter needs its toolchain, which `bisect` does not build in the working tree.
        g_autoptr(GRegex) quoted = g_regex_new("[\"']([^\"'\\n]+)[\"']", G_REGEX_RAW, 0, NULL);
        g_autofree char *text = file_read_text(suite->info.file, NULL);
        add_matches(survey->paths, quoted, text ? text : "");
    }
    return texts_of_set(found);
}

static void add_name(GHashTable *names, const char *word) {
    bool is_glued_to_option = *word == '-' && g_ascii_isupper(word[1]);
    const char *name = is_glued_to_option ? word + strlen("-I") : word;
    if (*name && *name != '-')
        g_hash_table_add(names, (char *)intern(name));
}

void add_names_in(GHashTable *names, const char *text) {
    // Whole too, for a path with a space in it.
    if (!strchr(text, '\n')) {
        add_name(names, text);
        add_name(names, strchr(text, '=') ? strchr(text, '=') + 1 : "");
    }
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n\"'`,;:=()[]{}<>|&@", -1);
    for (char **word = words; *word; word++)
        add_name(names, *word);
}

GPtrArray *survey_names(const Survey *survey) {
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) paths = texts_of_set(survey->paths);
    g_autoptr(GPtrArray) words = texts_of_set(survey->words);
    FOR_EACH (char, path, paths)
        g_hash_table_add(names, path);
    FOR_EACH (const char, word, words)
        add_names_in(names, word);
    return texts_of_set(names);
}

const char *with_home_written_out(const char *text) {
    g_autoptr(GString) written = g_string_new(text);
    for (const char *const *form = TEXTS("~/", "$HOME/", "${HOME}/", "$(HOME)/"); *form; form++)
        g_string_replace(written, *form, intern_printf("%s/", g_get_home_dir()), 0);
    return intern(written->str);
}
