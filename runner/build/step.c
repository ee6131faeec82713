#include "build/step.h"

#include "base/files.h"
#include "base/text.h"

static char *filled(const char *word, const char *const *fillings) {
    GString *text = g_string_new(word);
    for (; *fillings; fillings += 2)
        g_string_replace(text, fillings[0], fillings[1], 0);
    return g_string_free(text, false);
}

static void set_filled_list(json_object *job, const char *key, GStrv words,
                            const char *const *fillings) {
    for (char **word = words; *word; word++) {
        g_autofree char *plain = *word;
        *word = filled(plain, fillings);
    }
    json_set_texts(job, key, (const char *const *)words);
    g_strfreev(words);
}

json_object *step_job(json_object *step, const char *folder, const char *const *fillings) {
    json_object *job = child_request("run");
    json_set_text(job, "folder", folder);
    set_filled_list(job, "arguments", json_get_texts(step, "command"), fillings);
    set_filled_list(job, "environment", json_get_texts(step, "environment"), fillings);
    for (const char *const *key = (const char *const[]){"stdin", "stdout", "failure", NULL}; *key;
         key++) {
        g_autofree char *text =
            json_get(step, *key) ? filled(json_get_text(step, *key), fillings) : NULL;
        json_set_text(job, *key, text);
    }
    return job;
}

bool step_write_files(json_object *files, const char *folder, GError **error) {
    if (!json_object_is_type(files, json_type_object))
        return true;
    json_object_object_foreach (files, name, text)
        if (!file_write(path_join(folder, name), json_object_get_string(text), -1, error))
            return false;
    return true;
}

char *step_log(json_object *job, const char *output, const char *ending) {
    GString *log = g_string_new(NULL);
    g_auto(GStrv) arguments = json_get_texts(job, "arguments");
    for (char **argument = arguments; *argument; argument++)
        g_string_append_printf(log, "%s%s", text_shell_word(*argument), argument[1] ? " " : "\n\n");
    g_string_append_printf(log, "%s\n%s\n", output, ending);
    g_autofree char *ends = g_string_free(text_keep_ends(log), false);
    return g_utf8_make_valid(ends, -1);
}
