#include "model/case_key.h"

#include <stdlib.h>

Values *values_new(void) {
    return g_array_sized_new(false, false, sizeof(NamedValue), 12);
}

NamedValue *values_at(const Values *values, guint index) {
    return &g_array_index(values, NamedValue, index);
}

const char *values_get(const Values *values, const char *interned_name) {
    for (guint i = 0; i < values->len; i++)
        if (values_at(values, i)->name == interned_name)
            return values_at(values, i)->text;
    return NULL;
}

void values_set(Values *values, const char *interned_name, const char *interned_text) {
    guint place = values->len;
    while (place > 0 && strcmp(values_at(values, place - 1)->name, interned_name) > 0)
        place--;
    if (place > 0 && values_at(values, place - 1)->name == interned_name)
        values_at(values, place - 1)->text = interned_text;
    else
        g_array_insert_vals(values, place, &(NamedValue){interned_name, interned_text}, 1);
}

static bool needs_quotes(const char *text) {
    for (const char *c = text; *c; c++)
        if (!g_ascii_isalnum(*c) && !strchr("_.,:+-/", *c))
            return true;
    return !*text || g_str_has_suffix(text, ",");
}

void value_format(const NamedValue *value, GString *id) {
    if (id->len)
        g_string_append_c(id, ' ');
    g_string_append(id, value->name);
    g_string_append_c(id, '=');
    if (!needs_quotes(value->text)) {
        g_string_append(id, value->text);
        return;
    }
    g_string_append_c(id, '"');
    for (const char *c = value->text; *c; c++) {
        if (*c == '"' || *c == '\\')
            g_string_append_printf(id, "\\%c", *c);
        else if (*c == '\n')
            g_string_append(id, "\\n");
        else if (g_ascii_iscntrl(*c))
            g_string_append_printf(id, "\\%03o", *c);
        else
            g_string_append_c(id, *c);
    }
    g_string_append_c(id, '"');
}

void values_format(const Values *values, GString *id) {
    g_string_truncate(id, 0);
    // Other tools name a case with one word of their own, which stands as it is.
    const NamedValue *only = values->len == 1 ? values_at(values, 0) : NULL;
    if (only && g_str_equal(only->name, "case") && *only->text && !strchr(only->text, '=')) {
        g_string_append(id, only->text);
        return;
    }
    for (guint i = 0; i < values->len; i++)
        value_format(values_at(values, i), id);
}

const char *value_read_quoted(const char **cursor) {
    const char *start = *cursor + 1, *end = start;
    for (; *end != **cursor; end++) {
        end += *end == '\\';
        if (!*end)
            return NULL;
    }
    g_autofree char *escaped = g_strndup(start, (gsize)(end - start));
    *cursor = end + 1;
    return intern_take(g_strcompress(escaped));
}

static const char *read_until(const char **cursor, const char *stops) {
    const char *word = intern_until(*cursor, stops);
    *cursor += strlen(word);
    return word;
}

Values *values_parse(const char *id, GError **error) {
    g_autoptr(Values) values = values_new();
    if (*id && !strchr(id, '=')) {
        values_set(values, intern("case"), intern(id));
        return g_steal_pointer(&values);
    }
    for (const char *cursor = id; *cursor; cursor += strspn(cursor, " ")) {
        const char *name = read_until(&cursor, "= "), *text = NULL;
        if (*name && *cursor == '=')
            text = *++cursor == '"' ? value_read_quoted(&cursor) : read_until(&cursor, " ");
        if (!text) {
            fail(error, "the case '%s' is not a list of NAME=VALUE", id);
            return NULL;
        }
        values_set(values, name, text);
    }
    return g_steal_pointer(&values);
}

const char *value_from_number(double number) {
    if (number == floor(number) && fabs(number) < 0x1p63)
        return intern_printf("%" G_GINT64_FORMAT, (gint64)number);
    // Fifteen digits hide the rounding of arithmetic: 0.1 + 0.2 is "0.3".
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return intern(g_ascii_formatd(digits, sizeof digits, "%.15g", number));
}

CaseKey case_key_new(const char *suite, const Values *values, const Names *config_names) {
    g_autoptr(GString) id = g_string_new(NULL);
    g_autoptr(GString) problem = g_string_new(NULL);
    g_autoptr(GString) config = g_string_new(NULL);
    values_format(values, id);
    for (guint i = 0; i < values->len; i++) {
        const NamedValue *value = values_at(values, i);
        value_format(value, names_contain(config_names, value->name) ? config : problem);
    }
    return (CaseKey){suite, intern(id->str), intern(config->len ? problem->str : id->str),
                     intern(config->str)};
}

static guint hash_case(const void *key) {
    return g_direct_hash(((const CaseKey *)key)->id);
}

static gboolean same_case(const void *a, const void *b) {
    const CaseKey *x = a, *y = b;
    return x->id == y->id && x->suite == y->suite;
}

static guint hash_problem(const void *key) {
    return g_direct_hash(((const CaseKey *)key)->problem);
}

static gboolean same_problem(const void *a, const void *b) {
    const CaseKey *x = a, *y = b;
    return x->problem == y->problem && x->suite == y->suite;
}

GHashTable *case_table_new(void) {
    return g_hash_table_new(hash_case, same_case);
}

GHashTable *problem_table_new(GDestroyNotify free_value) {
    return g_hash_table_new_full(hash_problem, same_problem, NULL, free_value);
}

int case_key_compare(const CaseKey *a, const CaseKey *b) {
    if (a->suite != b->suite)
        return strcmp(a->suite, b->suite);
    return a->problem != b->problem ? strverscmp(a->problem, b->problem)
                                    : strverscmp(a->config, b->config);
}

static int compare_rows(const void *a, const void *b) {
    return case_key_compare(*(const CaseKey *const *)a, *(const CaseKey *const *)b);
}

void case_rows_sort(GPtrArray *rows) {
    g_ptr_array_sort(rows, compare_rows);
}
