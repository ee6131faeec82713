#include "suite/external_code.h"

#include "base/process.h"

#include <unistd.h>

const char *find_program(const char *name, const char *folder, json_object *command) {
    g_auto(GStrv) changes = json_get_texts(command, "environment");
    g_auto(GStrv) environment = environment_with((const char *const *)changes);
    const char *search = g_environ_getenv(environment, "PATH");
    g_auto(GStrv) places = g_strsplit(search && !strchr(name, '/') ? search : "", ":", -1);
    for (char **place = places; *place; place++) {
        const char *path = intern_take(g_canonicalize_filename(path_join(*place, name), folder));
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0)
            return path;
    }
    return intern_take(g_canonicalize_filename(name, folder));
}

GPtrArray *external_files(const PlannedCase *planned) {
    GPtrArray *files = g_ptr_array_new();
    if (recipe_kind(&planned->kernel) == PROGRAM_OF_STEPS)
        return files;
    const Program *program = program_of(planned->kernel.program, NULL);
    g_autoptr(json_object) tool = program->tool ? json_parse(program->tool) : NULL;
    const char *library = program->library_file;
    const char *folder = json_get_text(tool, "folder");
    g_auto(GStrv) command = json_get_texts(tool, "command");
    if (library || *command)
        g_ptr_array_add(files, (char *)(library ? library : find_program(*command, folder, tool)));
    for (char **word = command + !!*command; *word; word++) {
        const char *value = **word == '-' && strchr(*word, '=') ? strchr(*word, '=') + 1 : *word;
        g_autofree char *path = g_canonicalize_filename(value, folder);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(files, (char *)intern(path));
    }
    return files;
}
