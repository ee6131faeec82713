#include "suite/suite.h"

#include "base/files.h"
#include "suite/host.h"
#include "suite/limits.h"

// Hooks are called from the threads that build and time.
static GMutex lua_lock;

static const char *id_from_members(json_object *members) {
    if (!members)
        return NULL;
    g_autoptr(Values) values = values_new();
    g_autoptr(GString) id = g_string_new(NULL);
    json_object_object_foreach (members, name, value)
        values_set(values, intern(name), intern(json_object_get_string(value)));
    values_format(values, id);
    return intern(id->str);
}

Suite *suite_load(const char *file, const DeviceFacts *device, SuiteInputs inputs, GError **error) {
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        fail(error, "%s is not a file; name a suite, or write a starter with: perfsweep init",
             file);
        return NULL;
    }
    g_autoptr(Suite) suite = g_new0(Suite, 1);
    input_remember(file);
    suite->old_tree = inputs.old_tree;
    suite->environment = old_tree_environment(inputs.old_tree);
    suite->lua = host_new(file, device, inputs, error);
    g_autoptr(json_object) summary = suite->lua ? host_call(suite->lua, "load", 0, error) : NULL;
    if (!summary)
        return NULL;
    fields_from_json(SUITE_FIELDS, &suite->info, summary);
    suite->info.file = intern(file);
    suite->info.was = id_from_members(json_get(summary, "was"));
    suite->cache = json_get_text(summary, "cache");
    suite->tool = intern(json_object_get_string(json_at(json_get(summary, "toolchain"), 0)));
    suite->prepare = json_object_get(json_get(summary, "prepare"));
    return g_steal_pointer(&suite);
}

void suite_free(Suite *suite) {
    if (suite->lua)
        lua_close(suite->lua);
    json_object_put(suite->prepare);
    g_strfreev(suite->environment);
    g_clear_pointer(&suite->tree_in_use, file_unlock);
    g_clear_pointer(&suite->borrowed.files, g_hash_table_unref);
    g_clear_pointer(&suite->borrowed.replacements, g_hash_table_unref);
    g_free(suite);
}

const Names *suite_parameter_names(Suite *suite) {
    g_autoptr(json_object) asked = host_call(suite->lua, "parameters_asked", 0, NULL);
    g_auto(GStrv) names = json_get_texts(asked, "names");
    return names_parse(intern_take(g_strjoinv(" ", names)));
}

static json_object *call_hook(const Hook *hook, const char *path, GError **error) {
    HOLD(&lua_lock);
    lua_pushinteger(hook->owner, hook->number);
    lua_pushstring(hook->owner, path);
    return host_call(hook->owner, "call_hook", 2, error);
}

Hook suite_hook(Suite *suite, gint64 number) {
    return (Hook){number ? call_hook : NULL, suite->lua, number};
}

typedef struct {
    const Suite *suite;
    const Walk *walk;
    Values *values;
    GString *id;
    bool in_case;
    GHashTable *problems_seen;
    GStringChunk *problem_ids;
} Walking;

static Walking *read_values(lua_State *lua) {
    Walking *walking = lua_touserdata(lua, lua_upvalueindex(1));
    g_array_set_size(walking->values, 0);
    for (lua_pushnil(lua); lua_next(lua, 1); lua_pop(lua, 1))
        values_set(walking->values, intern(lua_tostring(lua, -2)), host_value_text(lua, -1));
    values_format(walking->values, walking->id);
    return walking;
}

static int on_problem(lua_State *lua) {
    Walking *walking = lua_touserdata(lua, lua_upvalueindex(1));
    GHashTable *wanted = walking->walk->problems;
    limits_note_progress();
    walking->in_case = false;
    if (!wanted && !lua_toboolean(lua, 2)) {
        lua_pushboolean(lua, true);
        return 1;
    }
    read_values(lua);
    bool is_new = !g_hash_table_contains(walking->problems_seen, walking->id->str);
    if (is_new)
        g_hash_table_add(walking->problems_seen,
                         g_string_chunk_insert(walking->problem_ids, walking->id->str));
    lua_pushboolean(lua,
                    is_new && (!wanted || g_hash_table_contains(wanted, intern(walking->id->str))));
    return 1;
}

static int on_case(lua_State *lua) {
    Walking *walking = read_values(lua);
    limits_note_progress();
    walking->in_case =
        filter_matches(walking->walk->filter, walking->suite->info.name, walking->values);
    lua_pushboolean(lua, walking->in_case);
    return 1;
}

static int on_planned(lua_State *lua) {
    Walking *walking = lua_touserdata(lua, lua_upvalueindex(1));
    WalkedCase walked = {walking->values, walking->id->str, lua_tostring(lua, 1),
                         host_to_json(lua, 2)};
    walking->walk->visit(&walked, walking->walk->context);
    json_object_put(walked.description);
    walking->in_case = false;
    return 0;
}

bool suite_walk(Suite *suite, const Walk *walk, GError **error) {
    g_autoptr(Values) values = values_new();
    g_autoptr(GString) id = g_string_new(NULL);
    g_autoptr(GHashTable) problems_seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStringChunk) problem_ids = g_string_chunk_new(1 << 16);
    Walking walking = {suite, walk, values, id, false, problems_seen, problem_ids};

    HOLD(&lua_lock);
    const lua_CFunction callbacks[] = {on_problem, on_case, on_planned};
    lua_pushstring(suite->lua, LEVEL_NAMES[walk->level]);
    for (size_t i = 0; i < G_N_ELEMENTS(callbacks); i++) {
        lua_pushlightuserdata(suite->lua, &walking);
        lua_pushcclosure(suite->lua, callbacks[i], 1);
    }
    lua_pushboolean(suite->lua, walk->with_kernels);
    g_autoptr(GError) mistake = NULL;
    g_autoptr(json_object) done = host_call(suite->lua, "walk", 5, &mistake);
    if (done)
        return true;
    return walking.in_case ? fail(error, "%s\n  in the case %s", mistake->message, id->str)
                           : fail(error, "%s", mistake->message);
}

json_object *device_traits(const DeviceFacts *device, GError **error) {
    lua_State *lua = host_new(NULL, device, (SuiteInputs){0}, error);
    if (!lua)
        return NULL;
    json_object *traits = host_call(lua, "device_traits", 0, error);
    lua_close(lua);
    return traits;
}
