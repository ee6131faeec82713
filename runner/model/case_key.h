// A case's identity: its suite and its named values.
#pragma once

#include "base/names.h"

typedef struct {
    const char *name, *text; // interned
} NamedValue;

// An array of NamedValue, sorted by name.
typedef GArray Values;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Values, g_array_unref)

// Each member is a list such as `dtype=f16 m=64 perfConfig=""`, which is also a valid filter.
typedef struct {
    const char *suite;
    const char *id;      // every value
    const char *problem; // the values that are not configs
    const char *config;  // the rest
} CaseKey;

Values *values_new(void);
NamedValue *values_at(const Values *values, guint index);
const char *values_get(const Values *values, const char *interned_name);
void values_set(Values *values, const char *interned_name, const char *interned_text);
// Appends one NAME=VALUE.
void value_format(const NamedValue *value, GString *id);
void values_format(const Values *values, GString *id);
Values *values_parse(const char *id, GError **error);

// One spelling for each number: 1024.0 and 2^10 are both "1024".
const char *value_from_number(double number);

// Reads a quoted text, as values_format writes it, and moves past it. NULL if it does not end.
const char *value_read_quoted(const char **cursor);

CaseKey case_key_new(const char *suite, const Values *values, const Names *config_names);

// For hash tables whose keys point at a CaseKey, or at a struct that starts with one.
GHashTable *case_table_new(void);
GHashTable *problem_table_new(GDestroyNotify free_value);

// By suite, problem and config, with numbers in their natural order.
int case_key_compare(const CaseKey *a, const CaseKey *b);
// Sorts an array of pointers to structs that start with a CaseKey.
void case_rows_sort(GPtrArray *rows);
