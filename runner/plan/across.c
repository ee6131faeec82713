#include "plan/across.h"

#include "base/text.h"

typedef struct {
    const char *name, *from, *to;
} Across;

static const char *value_in(const CaseKey *key, const char *name) {
    g_autoptr(Values) values = values_parse(key->id, NULL);
    return values_get(values, name);
}

// The key with the axis set to its second value.
static CaseKey partner_of(const Sweep *sweep, const Across *across, const CaseKey *key) {
    g_autoptr(Values) values = values_parse(key->id, NULL);
    values_set(values, across->name, across->to);
    return case_key_new(key->suite, values, sweep->suite->info.config_names);
}

static const char *unquoted(const char *text) {
    const char *cursor = text, *inner = *text == '"' ? value_read_quoted(&cursor) : NULL;
    return inner && !*cursor ? inner : intern(text);
}

// A perfConfig has colons of its own, so the split is the one that leaves a known value on each
// side.
static bool parse(const Sweep *sweep, const char *option, Across *across, GError **error) {
    const SuiteInfo *suite = &sweep->suite->info;
    const char *equals = strchr(option, '=');
    const Names *names = names_union(suite->problem_names, suite->config_names);
    if (!equals || !strchr(equals, ':'))
        return fail(error, "--across %s: write AXIS=A:B, as in --across unroll=1:4", option);
    across->name = intern_take(g_strndup(option, (gsize)(equals - option)));
    if (!names_contain(names, across->name))
        return fail(error, "--across: %s has no axis '%s'; %s", suite->file, across->name,
                    text_suggest(across->name, names_list(names)));

    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(8, NULL, true);
    FOR_EACH (PlannedCase, planned, sweep->sides[SIDE_NEW].cases) {
        const char *value = value_in(&planned->key, across->name);
        if (value && !g_ptr_array_find(known, value, NULL))
            g_ptr_array_add(known, (char *)value);
    }
    for (const char *colon = equals; (colon = strchr(colon + 1, ':'));) {
        across->from = unquoted(intern_take(g_strndup(equals + 1, (gsize)(colon - equals - 1))));
        across->to = unquoted(colon + 1);
        if (across->from != across->to && g_ptr_array_find(known, across->from, NULL) &&
            g_ptr_array_find(known, across->to, NULL))
            return true;
    }
    g_autofree char *listed = g_strjoinv("', '", (char **)known->pdata);
    return fail(error, "--across %s: name two different values that %s has in this run: '%s'",
                option, across->name, listed);
}

const char *across_split(Sweep *sweep, const char *option, GError **error) {
    Across across;
    if (!parse(sweep, option, &across, error))
        return NULL;
    GPtrArray *olds = g_ptr_array_new_with_free_func(g_free),
              *news = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (PlannedCase, planned, sweep->sides[SIDE_NEW].cases) {
        const char *value = value_in(&planned->key, across.name);
        if (value == across.to)
            g_ptr_array_add(news, g_memdup2(planned, sizeof *planned));
        if (value == across.from) {
            planned->key = partner_of(sweep, &across, &planned->key);
            g_ptr_array_add(olds, g_memdup2(planned, sizeof *planned));
        }
    }
    side_set_cases(&sweep->sides[SIDE_OLD], olds);
    side_set_cases(&sweep->sides[SIDE_NEW], news);
    sweep->sides_compute_the_same = names_contain(sweep->suite->info.config_names, across.name);
    return intern_printf("%s=%s", across.name, *across.from ? across.from : "\"\"");
}
