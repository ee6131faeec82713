#include "model/program.h"

#include "model/program_json.h"

const Program *program_of(const char *text, GError **error) {
    static GMutex lock;
    static GHashTable *parsed; // by text
    HOLD(&lock);
    if (!parsed)
        parsed = g_hash_table_new(NULL, NULL);
    Program *program = g_hash_table_lookup(parsed, text);
    if (program)
        return program;
    g_autoptr(json_object) json = text ? json_parse(text) : NULL;
    program = program_parse(json, error);
    if (program) {
        program->text = text;
        g_hash_table_insert(parsed, (char *)text, program);
    }
    return program;
}

static void add_files(json_object *program, const char *key, GArray *files) {
    json_object *list = json_add_array(program, key);
    for (guint i = 0; i < files->len; i++) {
        json_object *file = json_object_new_object();
        json_set_text(file, "path", g_array_index(files, UsedFile, i).path);
        json_set_text(file, "digest", g_array_index(files, UsedFile, i).digest);
        json_object_array_add(list, file);
    }
}

// One that uses no file keeps its text, and so its id.
const Program *program_with_files(const Program *program, GArray *libraries, GArray *data_files) {
    if (!libraries->len && !data_files->len)
        return program;
    g_autoptr(json_object) json = json_parse(program->text);
    json_set_integer(json, "version", PROGRAM_VERSION);
    add_files(json, "libraries", libraries);
    add_files(json, "data_files", data_files);
    return program_of(intern(json_compact(json)), NULL);
}

GPtrArray *program_blobs(const Program *program) {
    GPtrArray *blobs = g_ptr_array_new();
    for (guint i = 0; i < program->buffer_count; i++)
        if (program->buffers[i].contents)
            g_ptr_array_add(blobs, (char *)program->buffers[i].contents);
    for (guint i = 0; i < program->step_count; i++)
        if (program->steps[i].code)
            g_ptr_array_add(blobs, (char *)program->steps[i].code);
    for (guint i = 0; program->libraries && i < program->libraries->len; i++)
        g_ptr_array_add(blobs, (char *)g_array_index(program->libraries, UsedFile, i).digest);
    return blobs;
}

size_t buffer_bytes(const BufferSpec *buffer) {
    return (size_t)buffer->count * element_bytes(buffer->type);
}

const char *element_type_name(ElementType type) {
    return TYPE_NAMES[type];
}

bool buffer_is_result(const BufferSpec *buffer) {
    return buffer->role == ROLE_OUTPUT || buffer->role == ROLE_INOUT;
}

const char *buffer_name(const Program *program, guint index) {
    BufferRole role = program->buffers[index].role;
    int number = 0;
    for (guint i = 0; i <= index; i++)
        number += program->buffers[i].role == role;
    return intern_printf("%s %d", ROLE_NAMES[role], number);
}
