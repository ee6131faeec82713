#include "base/names.h"

struct Names {
    const char *text;
    GPtrArray *list;
};

// Takes over the list, which is sorted.
static const Names *intern_names(GPtrArray *list) {
    static GMutex lock;
    static GHashTable *known; // by text
    const char *text = intern_take(g_strjoinv(" ", (char **)list->pdata));
    HOLD(&lock);
    if (!known)
        known = g_hash_table_new(NULL, NULL);
    if (g_hash_table_contains(known, text))
        g_ptr_array_unref(list);
    else
        g_hash_table_insert(known, (char *)text, g_memdup2(&(Names){text, list}, sizeof(Names)));
    return g_hash_table_lookup(known, text);
}

const Names *names_parse(const char *text) {
    g_auto(GStrv) words = g_strsplit(text ? text : "", " ", -1);
    g_autoptr(GPtrArray) list = g_ptr_array_new_null_terminated(1, NULL, true);
    for (char **word = words; *word; word++)
        if (**word && !g_ptr_array_find(list, intern(*word), NULL))
            g_ptr_array_add(list, (char *)intern(*word));
    sort_texts(list);
    return list->len ? intern_names(g_steal_pointer(&list)) : NULL;
}

const char *names_text(const Names *names) {
    return names ? names->text : "";
}

const Names *names_with(const Names *names, const char *name) {
    g_autofree char *both = g_strjoin(" ", names_text(names), name, NULL);
    return names_parse(both);
}

const Names *names_union(const Names *a, const Names *b) {
    return a == b ? a : names_with(a, names_text(b));
}

bool names_contain(const Names *names, const char *name) {
    return g_strv_contains(names_list(names), name);
}

const char *const *names_list(const Names *names) {
    static const char *const NONE[] = {NULL};
    return names ? (const char *const *)names->list->pdata : NONE;
}
