#include "base/json.h"

json_object *json_parse(const char *text) {
    json_tokener *tokener = json_tokener_new();
    json_object *value = json_tokener_parse_ex(tokener, text, -1);
    const char *rest = text + (value ? json_tokener_get_parse_end(tokener) : 0);
    json_tokener_free(tokener);
    if (json_object_is_type(value, json_type_object) && !rest[strspn(rest, " \t\r\n")])
        return value;
    json_object_put(value);
    return NULL;
}

json_object *json_read_file(const char *path, GError **error) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    json_object *value = json_parse(text_after_bom(text));
    if (!value)
        fail(error,
             "%s is not whole JSON: it is cut short, edited or holds a merge conflict; restore it",
             path);
    return value;
}

const char *json_compact(json_object *value) {
    return json_object_to_json_string_ext(value,
                                          JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
}

const char *json_pretty(json_object *value) {
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    return json_object_to_json_string_ext(value, style);
}

json_object *json_get(json_object *object, const char *key) {
    return json_object_object_get(object, key);
}

const char *json_get_text(json_object *object, const char *key) {
    json_object *value = json_get(object, key);
    if (!value)
        return NULL;
    return intern(json_object_is_type(value, json_type_string) ? json_object_get_string(value)
                                                               : json_compact(value));
}

double json_get_number(json_object *object, const char *key) {
    json_object *value = json_get(object, key);
    return value ? json_object_get_double(value) : NAN;
}

gint64 json_get_integer(json_object *object, const char *key) {
    return json_object_get_int64(json_get(object, key));
}

GStrv json_get_texts(json_object *object, const char *key) {
    json_object *array = json_get(object, key);
    GStrv texts = g_new0(char *, json_length(array) + 1);
    for (size_t i = 0; i < json_length(array); i++)
        texts[i] = g_strdup(json_at(array, i) ? json_object_get_string(json_at(array, i)) : "");
    return texts;
}

size_t json_length(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *json_at(json_object *array, size_t index) {
    return index < json_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

void json_set(json_object *object, const char *key, json_object *value) {
    json_object_object_add(object, key, value);
}

void json_set_text(json_object *object, const char *key, const char *text) {
    if (text)
        json_set(object, key, json_object_new_string(text));
}

void json_set_number(json_object *object, const char *key, double number) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (isfinite(number))
        json_set(object, key,
                 json_object_new_double_s(number,
                                          g_ascii_formatd(digits, sizeof digits, "%.15g", number)));
}

void json_set_integer(json_object *object, const char *key, gint64 integer) {
    json_set(object, key, json_object_new_int64(integer));
}

void json_set_texts(json_object *object, const char *key, const char *const *texts) {
    json_object *array = json_add_array(object, key);
    for (; texts && *texts; texts++)
        json_object_array_add(array, json_object_new_string(*texts));
}

json_object *json_add_array(json_object *object, const char *key) {
    json_object *array = json_object_new_array();
    json_set(object, key, array);
    return array;
}

void json_set_written(json_object *object, const char *key, const char *json) {
    json_object *member = json_object_new_object();
    json_object_set_serializer(member, json_object_userdata_to_json_string, (char *)json, NULL);
    json_set(object, key, member);
}
