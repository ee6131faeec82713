// Short forms of the json-c calls that the program makes. An absent member reads as nothing.
#pragma once

#include "base/base.h"

#include <json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

// NULL unless `text` is one whole JSON object.
json_object *json_parse(const char *text);
json_object *json_read_file(const char *path, GError **error);
// The text belongs to `value`.
const char *json_compact(json_object *value);
const char *json_pretty(json_object *value);

json_object *json_get(json_object *object, const char *key);
// Interned. A member that is not a string gives its compact JSON.
const char *json_get_text(json_object *object, const char *key);
double json_get_number(json_object *object, const char *key); // NaN when absent
gint64 json_get_integer(json_object *object, const char *key);
GStrv json_get_texts(json_object *object, const char *key);

// Zero unless `array` is one.
size_t json_length(json_object *array);
json_object *json_at(json_object *array, size_t index);

// NULL text and numbers that are not finite are left out.
void json_set(json_object *object, const char *key, json_object *value);
void json_set_text(json_object *object, const char *key, const char *text);
void json_set_number(json_object *object, const char *key, double number);
void json_set_integer(json_object *object, const char *key, gint64 integer);
void json_set_texts(json_object *object, const char *key, const char *const *texts);
// The member is that JSON text as it stands, which must outlive the object. Only writing sees it.
void json_set_written(json_object *object, const char *key, const char *json);
// Adds an empty array and lends it to the caller.
json_object *json_add_array(json_object *object, const char *key);
