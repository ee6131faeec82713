// A struct's members described once, as a table, so that it converts to and from JSON and CSV.
#pragma once

#include "base/json.h"
#include "base/names.h"

#include <stddef.h>

typedef enum {
    FIELD_TEXT,    // interned; NULL when absent
    FIELD_NUMBER,  // double; NaN when absent
    FIELD_INTEGER, // gint64; zero when absent
    FIELD_FLAG,    // bool
    FIELD_CHOICE,  // an enum, written as its entry in `choices`
    FIELD_NAMES,   // a set of names
} FieldKind;

// A table of fields ends with a zeroed one.
typedef struct {
    const char *name;
    FieldKind kind;
    int since_format; // tables of earlier formats lack the column
    size_t offset;
    const char *const *choices;
} Field;

#define FIELD_AS(name, Type, member, kind)                                                         \
    { name, FIELD_##kind, 0, offsetof(Type, member), NULL }
#define FIELD(Type, member, kind) FIELD_AS(#member, Type, member, kind)
#define FIELD_SINCE(format, Type, member, kind)                                                    \
    { #member, FIELD_##kind, format, offsetof(Type, member), NULL }
#define CHOICE(Type, member, choices)                                                              \
    { #member, FIELD_CHOICE, 0, offsetof(Type, member), choices }

// Where `name` stands in a NULL-ended list, or -1.
int choice_index(const char *const *choices, const char *name);

// Marks every number absent; the rest of the struct must be zero already.
void fields_clear(const Field *fields, void *record);

json_object *fields_to_json(const Field *fields, const void *record);
void fields_from_json(const Field *fields, void *record, json_object *object);
// For JSON from a file: fails on a choice that this program does not know.
bool fields_check_json(const Field *fields, json_object *object, GError **error);

// The field as a table cell, or NULL when it is absent. Numbers are printed into `digits`.
const char *field_format(const Field *field, const void *record,
                         char digits[G_ASCII_DTOSTR_BUF_SIZE]);
bool field_parse(const Field *field, void *record, const char *cell, GError **error);
