#include "model/launch_record.h"

#include "base/fields.h"

static const char *const ROLE_NAMES[] = {"input", "output", "inout", "workspace", NULL};
static const char *const TYPE_NAMES[] = {"f64",      "f32", "f16", "bf16", "fp8",
                                         "fp8_fnuz", "i64", "u64", "i32",  "u32",
                                         "i16",      "u16", "i8",  "u8",   NULL};
G_STATIC_ASSERT(G_N_ELEMENTS(TYPE_NAMES) == TYPE_POINTER + 1);

static const gint64 MOST_ELEMENTS = (gint64)1 << 48;

static bool stripes_fit(const Stripes *stripes, gint64 count) {
    double later = (double)stripes->times - 1;
    double last_start = (double)stripes->first + later * (double)stripes->step;
    double last_length = (double)stripes->length + later * (double)stripes->growth;
    return later >= 0 && stripes->first >= 0 && stripes->step >= 0 && stripes->length > 0 &&
           last_length > 0 && stripes->length <= count - stripes->first &&
           last_start + last_length <= (double)count;
}

static bool parse_unwritten(json_object *list, BufferSpec *buffer) {
    buffer->unwritten = json_length(list) ? g_array_new(false, false, sizeof(Stripes)) : NULL;
    for (size_t i = 0; i < json_length(list); i++) {
        json_object *json = json_at(list, i);
        Stripes stripes = {json_get_integer(json, "first"), json_get_integer(json, "length"),
                           json_get_integer(json, "times"), json_get_integer(json, "step"),
                           json_get_integer(json, "growth")};
        if (!stripes_fit(&stripes, buffer->count))
            return false;
        g_array_append_val(buffer->unwritten, stripes);
    }
    return true;
}

static bool parse_buffer(json_object *json, BufferSpec *buffer) {
    int role = choice_index(ROLE_NAMES, json_get_text(json, "role"));
    int type = choice_index(TYPE_NAMES, json_get_text(json, "type"));
    *buffer = (BufferSpec){(BufferRole)role,
                           (ElementType)type,
                           json_get_integer(json, "count"),
                           json_get_number(json, "min"),
                           json_get_number(json, "max"),
                           json_get_number(json, "fill")};
    return role >= 0 && type >= 0 && buffer->count > 0 && buffer->count <= MOST_ELEMENTS &&
           parse_unwritten(json_get(json, "unwritten"), buffer);
}

static bool parse_argument(json_object *json, guint buffer_count, ArgumentSpec *argument) {
    if (json_get(json, "buffer")) {
        *argument =
            (ArgumentSpec){.type = TYPE_POINTER, .buffer = (guint)json_get_integer(json, "buffer")};
        return argument->buffer < buffer_count;
    }
    argument->type = (ElementType)choice_index(TYPE_NAMES, json_get_text(json, "type"));
    switch (argument->type) {
    case TYPE_F64:
        argument->value.f64 = json_get_number(json, "value");
        return true;
    case TYPE_F32:
        argument->value.f32 = (float)json_get_number(json, "value");
        return true;
    case TYPE_I64:
    case TYPE_U64:
        argument->value.u64 = (uint64_t)json_get_integer(json, "value");
        return true;
    case TYPE_I32:
    case TYPE_U32:
        argument->value.u32 = (uint32_t)json_get_integer(json, "value");
        return true;
    default:
        return false;
    }
}

static void parse_extents(json_object *json, unsigned extents[3]) {
    for (size_t i = 0; i < 3; i++)
        extents[i] = i < json_length(json) ? (unsigned)json_object_get_int64(json_at(json, i)) : 1;
}

static bool parse_launch(json_object *json, guint buffer_count, LaunchSpec *launch) {
    json_object *arguments = json_get(json, "args");
    launch->entry = json_get_text(json, "entry");
    launch->code_offset = (size_t)json_get_integer(json, "code_offset");
    launch->code_bytes = (size_t)json_get_integer(json, "code_bytes");
    launch->shared_bytes = (unsigned)json_get_integer(json, "shared");
    launch->argument_count = (guint)json_length(arguments);
    parse_extents(json_get(json, "grid"), launch->grid);
    parse_extents(json_get(json, "block"), launch->block);
    bool valid = launch->entry && launch->argument_count <= MOST_ARGUMENTS;
    for (guint i = 0; valid && i < launch->argument_count; i++)
        valid = parse_argument(json_at(arguments, i), buffer_count, &launch->arguments[i]);
    return valid;
}

LaunchRecord *launch_record_parse(const char *json, GError **error) {
    g_autoptr(json_object) parsed = json_parse(json);
    json_object *buffers = json_get(parsed, "buffers"), *launches = json_get(parsed, "launches");
    size_t launch_count = json_length(launches);
    bool valid =
        launch_count > 0 && launch_count <= MOST_LAUNCHES && json_length(buffers) <= MOST_BUFFERS;
    g_autoptr(LaunchRecord) record =
        g_malloc0(sizeof(LaunchRecord) + (valid ? launch_count : 0) * sizeof(LaunchSpec));
    record->library = json_get_text(parsed, "library");
    for (; valid && record->buffer_count < json_length(buffers); record->buffer_count++)
        valid = parse_buffer(json_at(buffers, record->buffer_count),
                             &record->buffers[record->buffer_count]);
    for (; valid && record->launch_count < launch_count; record->launch_count++)
        valid = parse_launch(json_at(launches, record->launch_count), record->buffer_count,
                             &record->launches[record->launch_count]);
    if (!valid)
        fail(error, "its launch record is damaged");
    return valid ? g_steal_pointer(&record) : NULL;
}

void launch_record_free(LaunchRecord *record) {
    for (guint i = 0; i < record->buffer_count; i++)
        g_clear_pointer(&record->buffers[i].unwritten, g_array_unref);
    g_free(record);
}

const char *launch_record_signature(const LaunchRecord *record) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < record->buffer_count && record->buffers[i].role != ROLE_WORKSPACE; i++) {
        const BufferSpec *buffer = &record->buffers[i];
        g_string_append_printf(text, "%s%s:%s[%" G_GINT64_FORMAT "]", i ? " " : "",
                               ROLE_NAMES[buffer->role], TYPE_NAMES[buffer->type], buffer->count);
        if (!isnan(buffer->min))
            g_string_append_printf(text, "(%.9g..%.9g)", buffer->min, buffer->max);
    }
    return intern(text->len ? text->str : "none");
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

const char *buffer_name(const LaunchRecord *record, guint index) {
    BufferRole role = record->buffers[index].role;
    int number = 0;
    for (guint i = 0; i <= index; i++)
        number += record->buffers[i].role == role;
    return intern_printf("%s %d", ROLE_NAMES[role], number);
}
