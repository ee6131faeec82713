#include "model/program_json.h"

#include "base/fields.h"

const char *const ROLE_NAMES[] = {"input", "output", "inout", "workspace", NULL};
const char *const TYPE_NAMES[] = {"f64", "f32", "f16", "bf16", "fp8", "fp8_fnuz", "i64", "u64",
                                  "i32", "u32", "i16", "u16",  "i8",  "u8",       NULL};
G_STATIC_ASSERT(G_N_ELEMENTS(TYPE_NAMES) == TYPE_POINTER + 1);

static const gint64 MOST_ELEMENTS = (gint64)1 << 48;

static const char *const STEP_NAMES[] = {"launch", "set", "copy", NULL};

// A key that is passed over might change what runs.
static bool check_keys(json_object *object, const char *const *known, GError **error) {
    if (!json_object_is_type(object, json_type_object))
        return false;
    json_object_object_foreach (object, key, value)
        if (value && !g_strv_contains(known, key))
            return fail(error, "its program has the key '%s', which this perfsweep does not know",
                        key);
    return true;
}

// Gives false for one that is there and is no digest.
static bool parse_blob(json_object *json, const char *key, const char **blob) {
    *blob = json_get_text(json, key);
    return !*blob || is_digest(*blob);
}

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

static bool parse_buffer(json_object *json, BufferSpec *buffer, GError **error) {
    if (!check_keys(json,
                    TEXTS("role", "type", "count", "min", "max", "fill", "unwritten", "contents"),
                    error))
        return false;
    int role = choice_index(ROLE_NAMES, json_get_text(json, "role"));
    int type = choice_index(TYPE_NAMES, json_get_text(json, "type"));
    *buffer = (BufferSpec){(BufferRole)role,
                           (ElementType)type,
                           json_get_integer(json, "count"),
                           json_get_number(json, "min"),
                           json_get_number(json, "max"),
                           json_get_number(json, "fill")};
    return role >= 0 && type >= 0 && buffer->count > 0 && buffer->count <= MOST_ELEMENTS &&
           parse_unwritten(json_get(json, "unwritten"), buffer) &&
           parse_blob(json, "contents", &buffer->contents);
}

// With room for `bytes` after it.
static bool parse_place(json_object *json, const Program *program, size_t bytes,
                        BufferPlace *place) {
    guint64 buffer = (guint64)json_get_integer(json, "buffer");
    *place = (BufferPlace){(guint)buffer, (size_t)json_get_integer(json, "offset")};
    if (!json_get(json, "buffer") || buffer >= program->buffer_count)
        return false;
    size_t size = buffer_bytes(&program->buffers[buffer]);
    return place->offset <= size && bytes <= size - place->offset;
}

// A launch's arguments, while they are read.
typedef struct {
    const Program *program;
    GArray *parameters, *pointers;
    GByteArray *bytes;
} ArgumentList;

// Gives where it lies.
static unsigned add_argument(ArgumentList *list, ElementType type, const void *value, size_t size) {
    static const guint8 PADDING[sizeof(void *)];
    Parameter parameter = {type, list->bytes->len, (unsigned)size};
    g_array_append_val(list->parameters, parameter);
    g_byte_array_append(list->bytes, value, (guint)size);
    g_byte_array_append(list->bytes, PADDING, (guint)(-size % sizeof PADDING));
    return parameter.offset;
}

static bool add_pointer(ArgumentList *list, json_object *json, unsigned at) {
    PointerMark mark = {at};
    if (!parse_place(json, list->program, 0, &mark.target))
        return false;
    g_array_append_val(list->pointers, mark);
    return true;
}

static bool add_number(ArgumentList *list, json_object *json) {
    ElementType type = (ElementType)choice_index(TYPE_NAMES, json_get_text(json, "type"));
    switch (type) {
    case TYPE_F64:
        add_argument(list, type, &(double){json_get_number(json, "value")}, sizeof(double));
        return true;
    case TYPE_F32:
        add_argument(list, type, &(float){(float)json_get_number(json, "value")}, sizeof(float));
        return true;
    case TYPE_I64:
    case TYPE_U64:
        add_argument(list, type, &(gint64){json_get_integer(json, "value")}, sizeof(gint64));
        return true;
    case TYPE_I32:
    case TYPE_U32:
        add_argument(list, type, &(guint32){(guint32)json_get_integer(json, "value")},
                     sizeof(guint32));
        return true;
    default:
        return false;
    }
}

static bool add_struct(ArgumentList *list, json_object *json, GError **error) {
    gsize size;
    g_autofree guchar *bytes = g_base64_decode(json_get_text(json, "bytes"), &size);
    if (!size)
        return false;
    unsigned start = add_argument(list, TYPE_STRUCT, bytes, size);
    json_object *pointers = json_get(json, "pointers");
    for (size_t i = 0; i < json_length(pointers); i++) {
        json_object *pointer = json_at(pointers, i);
        guint64 at = (guint64)json_get_integer(pointer, "at");
        if (!check_keys(pointer, TEXTS("at", "buffer", "offset"), error) || at > size ||
            size - at < sizeof(void *) || !add_pointer(list, pointer, start + (unsigned)at))
            return false;
    }
    return true;
}

static bool parse_argument(ArgumentList *list, json_object *json, GError **error) {
    if (json_get(json, "bytes"))
        return check_keys(json, TEXTS("bytes", "pointers"), error) && add_struct(list, json, error);
    if (!json_get(json, "buffer"))
        return check_keys(json, TEXTS("type", "value"), error) && add_number(list, json);
    unsigned at = add_argument(list, TYPE_POINTER, &(void *){NULL}, sizeof(void *));
    return check_keys(json, TEXTS("buffer", "offset"), error) && add_pointer(list, json, at);
}

static bool parse_arguments(json_object *json, const Program *program, Step *step, GError **error) {
    ArgumentList list = {program, g_array_new(false, false, sizeof(Parameter)),
                         g_array_new(false, false, sizeof(PointerMark)), g_byte_array_new()};
    bool is_valid = true;
    for (size_t i = 0; is_valid && i < json_length(json); i++)
        is_valid = parse_argument(&list, json_at(json, i), error) &&
                   list.bytes->len <= MOST_ARGUMENT_BYTES;
    step->parameter_count = list.parameters->len;
    step->pointer_count = list.pointers->len;
    step->argument_bytes = list.bytes->len;
    step->parameters = (Parameter *)g_array_free(list.parameters, false);
    step->pointers = (PointerMark *)g_array_free(list.pointers, false);
    step->arguments = g_byte_array_free(list.bytes, false);
    return is_valid;
}

static void parse_extents(json_object *json, unsigned extents[3]) {
    for (size_t i = 0; i < 3; i++)
        extents[i] = i < json_length(json) ? (unsigned)json_object_get_int64(json_at(json, i)) : 1;
}

static bool parse_launch(json_object *json, const Program *program, Step *step, GError **error) {
    if (!check_keys(json,
                    TEXTS("args", "block", "entry", "grid", "shared", "code", "code_offset",
                          "code_bytes", "attributes", "kind"),
                    error))
        return false;
    step->entry = json_get_text(json, "entry");
    step->code_offset = (size_t)json_get_integer(json, "code_offset");
    step->code_bytes = (size_t)json_get_integer(json, "code_bytes");
    step->attributes = json_get_text(json, "attributes");
    step->shape.shared_bytes = (unsigned)json_get_integer(json, "shared");
    parse_extents(json_get(json, "grid"), step->shape.grid);
    parse_extents(json_get(json, "block"), step->shape.block);
    return step->entry && parse_blob(json, "code", &step->code) &&
           parse_arguments(json_get(json, "args"), program, step, error);
}

static bool parse_step(json_object *json, const Program *program, Step *step, GError **error) {
    const char *name = json_get_text(json, "kind");
    int kind = name ? choice_index(STEP_NAMES, name) : STEP_LAUNCH;
    if (kind < 0)
        return fail(error, "its program has a step '%s', which this perfsweep does not know", name);
    step->kind = (StepKind)kind;
    if (step->kind == STEP_LAUNCH)
        return parse_launch(json, program, step, error);
    step->bytes = (size_t)json_get_integer(json, "bytes");
    step->value = (guint8)json_get_integer(json, "value");
    if (!check_keys(json, TEXTS("kind", "to", "from", "bytes", "value"), error) ||
        !parse_place(json_get(json, "to"), program, step->bytes, &step->to))
        return false;
    return step->kind == STEP_SET ||
           parse_place(json_get(json, "from"), program, step->bytes, &step->from);
}

static bool parse_files(json_object *list, GArray **files, GError **error) {
    *files = json_length(list) ? g_array_new(false, false, sizeof(UsedFile)) : NULL;
    for (size_t i = 0; i < json_length(list); i++) {
        json_object *json = json_at(list, i);
        UsedFile file = {json_get_text(json, "path"), json_get_text(json, "digest")};
        if (!check_keys(json, TEXTS("path", "digest"), error) || !file.path ||
            strchr(file.path, '\n') || !is_digest(file.digest))
            return false;
        g_array_append_val(*files, file);
    }
    return true;
}

static bool parse_library(json_object *json, Program *program, GError **error) {
    program->kind = PROGRAM_OF_LIBRARY;
    program->library_file = json_get_text(json, "file");
    program->library_options = g_string_new(NULL);
    g_auto(GStrv) options = json_get_texts(json, "options");
    for (char **option = options; *option; option++)
        g_string_append_len(program->library_options, *option, (gssize)strlen(*option) + 1);
    return check_keys(json, TEXTS("file", "options"), error) && program->step_count == 1;
}

static const char *signature_of(const Program *program) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < program->buffer_count && program->buffers[i].role != ROLE_WORKSPACE;
         i++) {
        const BufferSpec *buffer = &program->buffers[i];
        g_string_append_printf(text, "%s%s:%s[%" G_GINT64_FORMAT "]", i ? " " : "",
                               ROLE_NAMES[buffer->role], TYPE_NAMES[buffer->type], buffer->count);
        if (!isnan(buffer->min))
            g_string_append_printf(text, "(%.9g..%.9g)", buffer->min, buffer->max);
        if (buffer->contents)
            g_string_append_printf(text, "=%s", buffer->contents);
    }
    return intern(text->len ? text->str : "none");
}

// A failure sets `error` only where there is more to say than that it is damaged.
static bool parse_into(json_object *json, Program *program, GError **error) {
    if (json_get_integer(json, "version") > PROGRAM_VERSION)
        return fail(error,
                    "its program is of version %s, and this perfsweep reads up to %d; upgrade it",
                    json_get_text(json, "version"), PROGRAM_VERSION);
    json_object *buffers = json_get(json, "buffers"), *steps = json_get(json, "launches");
    if (!check_keys(
            json,
            TEXTS("buffers", "launches", "library", "tool", "version", "libraries", "data_files"),
            error) ||
        json_length(buffers) > MOST_BUFFERS || json_length(steps) > MOST_STEPS)
        return false;
    program->buffer_count = (guint)json_length(buffers);
    program->step_count = (guint)json_length(steps);
    program->buffers = g_new0(BufferSpec, program->buffer_count);
    program->steps = g_new0(Step, program->step_count);
    for (guint i = 0; i < program->buffer_count; i++)
        if (!parse_buffer(json_at(buffers, i), &program->buffers[i], error))
            return false;
    for (guint i = 0; i < program->step_count; i++)
        if (!parse_step(json_at(steps, i), program, &program->steps[i], error))
            return false;
    program->signature = signature_of(program);
    program->tool = json_get_text(json, "tool");
    if (program->tool)
        program->kind = PROGRAM_OF_TOOL;
    if (json_get(json, "library") && !parse_library(json_get(json, "library"), program, error))
        return false;
    return parse_files(json_get(json, "libraries"), &program->libraries, error) &&
           parse_files(json_get(json, "data_files"), &program->data_files, error);
}

Program *program_parse(json_object *json, GError **error) {
    g_autoptr(Program) program = g_new0(Program, 1);
    g_autoptr(GError) cause = NULL;
    if (parse_into(json, program, &cause))
        return g_steal_pointer(&program);
    fail(error, "%s", cause ? cause->message : "its program is damaged");
    return NULL;
}

void program_free(Program *program) {
    for (guint i = 0; i < program->buffer_count; i++)
        g_clear_pointer(&program->buffers[i].unwritten, g_array_unref);
    for (guint i = 0; i < program->step_count; i++) {
        g_free(program->steps[i].parameters);
        g_free(program->steps[i].pointers);
        g_free(program->steps[i].arguments);
    }
    g_free(program->buffers);
    g_free(program->steps);
    if (program->library_options)
        g_string_free(program->library_options, true);
    g_clear_pointer(&program->libraries, g_array_unref);
    g_clear_pointer(&program->data_files, g_array_unref);
    g_free(program);
}
