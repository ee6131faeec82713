#include "suite/host.h"

#include "base/files.h"
#include "base/text.h"
#include "model/rows.h"
#include "suite/limits.h"
#include "suite/readers.h"

#include <lauxlib.h>
#include <lualib.h>

enum { DEEPEST_TABLE = 16 };

const char *host_value_text(lua_State *lua, int index) {
    if (lua_isinteger(lua, index))
        return intern_printf("%lld", lua_tointeger(lua, index));
    if (lua_type(lua, index) == LUA_TNUMBER)
        return value_from_number(lua_tonumber(lua, index));
    if (lua_isboolean(lua, index))
        return intern(lua_toboolean(lua, index) ? "true" : "false");
    return intern(lua_isstring(lua, index) ? lua_tostring(lua, index) : "");
}

static json_object *convert(lua_State *lua, int index, int depth);

static json_object *convert_table(lua_State *lua, int index, int depth) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1))
        if (lua_type(lua, -2) == LUA_TSTRING)
            g_ptr_array_add(keys, (char *)lua_tostring(lua, -2));
    sort_texts(keys);
    json_object *json = keys->len ? json_object_new_object() : json_object_new_array();
    FOR_EACH (const char, key, keys) {
        lua_pushstring(lua, key);
        lua_rawget(lua, index);
        json_set(json, key, convert(lua, lua_gettop(lua), depth + 1));
        lua_pop(lua, 1);
    }
    for (lua_Integer i = 1; !keys->len && i <= (lua_Integer)lua_rawlen(lua, index); i++) {
        lua_rawgeti(lua, index, i);
        json_object_array_add(json, convert(lua, lua_gettop(lua), depth + 1));
        lua_pop(lua, 1);
    }
    return json;
}

static json_object *convert(lua_State *lua, int index, int depth) {
    switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN:
        return json_object_new_boolean(lua_toboolean(lua, index));
    case LUA_TNUMBER:
        return lua_isinteger(lua, index) ? json_object_new_int64(lua_tointeger(lua, index))
                                         : json_object_new_double(lua_tonumber(lua, index));
    case LUA_TSTRING:
        return json_object_new_string(lua_tostring(lua, index));
    case LUA_TTABLE:
        return depth < DEEPEST_TABLE && lua_checkstack(lua, 4) ? convert_table(lua, index, depth)
                                                               : NULL;
    default:
        return NULL;
    }
}

json_object *host_to_json(lua_State *lua, int index) {
    return convert(lua, lua_absindex(lua, index), 0);
}

static int native_suggest(lua_State *lua) {
    const char *word = luaL_checkstring(lua, 1);
    luaL_checktype(lua, 2, LUA_TTABLE);
    size_t count = lua_rawlen(lua, 2);
    const char **known = lua_newuserdatauv(lua, (count + 1) * sizeof *known, 0);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, 2, (lua_Integer)i + 1);
        known[i] = host_value_text(lua, -1);
        lua_pop(lua, 1);
    }
    known[count] = NULL;
    lua_pushstring(lua, text_suggest(word, known));
    return 1;
}

static int native_value_text(lua_State *lua) {
    lua_pushstring(lua, host_value_text(lua, 1));
    return 1;
}

static int native_note_progress(lua_State *lua G_GNUC_UNUSED) {
    limits_note_progress();
    return 0;
}

static int native_note_input(lua_State *lua) {
    input_remember(luaL_checkstring(lua, 1));
    return 0;
}

static int native_resolve(lua_State *lua) {
    const char *path = intern_take(
        g_canonicalize_filename(luaL_checkstring(lua, 1), lua_tostring(lua, lua_upvalueindex(1))));
    lua_pushstring(lua, path);
    lua_pushboolean(lua, path_exists(path));
    return 2;
}

static int native_exists(lua_State *lua) {
    lua_pushboolean(lua, path_exists(luaL_checkstring(lua, 1)));
    return 1;
}

static int search_builtin(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1);
    const char *file =
        intern_printf("%s.lua", g_str_equal(name, "perfsweep") ? "perfsweep/init"
                                                               : luaL_gsub(lua, name, ".", "/"));
    const char *text = resource_text(intern_printf("lua/%s", file));
    if (!text)
        return 0;
    return luaL_loadbufferx(lua, text, strlen(text), intern_printf("=%s", file), "t") == LUA_OK
               ? 1
               : lua_error(lua);
}

static void set_text(lua_State *lua, const char *key, const char *text) {
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, key);
}

static void push_device(lua_State *lua, const DeviceFacts *device) {
    lua_newtable(lua);
    for (const Field *field = DEVICE_FACTS_FIELDS; field->name; field++) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        const char *text = field_format(field, device, digits);
        if (field->kind == FIELD_TEXT)
            lua_pushstring(lua, text);
        else
            lua_stringtonumber(lua, text);
        lua_setfield(lua, -2, field->name);
    }
}

typedef struct {
    const char *file;
    const DeviceFacts *device;
    SuiteInputs inputs;
} Setting;

static int native_in_own_tree(lua_State *lua) {
    const OldTree *old = lua_touserdata(lua, lua_upvalueindex(1));
    lua_pushstring(lua, old_tree_path(*old, luaL_checkstring(lua, 1)));
    return 1;
}

static int native_text_in_own_tree(lua_State *lua) {
    const OldTree *old = lua_touserdata(lua, lua_upvalueindex(1));
    lua_pushstring(lua, old_tree_text(*old, luaL_checkstring(lua, 1)));
    return 1;
}

static int native_add_to_set(lua_State *lua) {
    GHashTable *set = lua_touserdata(lua, lua_upvalueindex(1));
    g_hash_table_add(set, (char *)intern(luaL_checkstring(lua, 1)));
    return 0;
}

static void set_collector(lua_State *lua, const char *key, GHashTable *set) {
    lua_pushlightuserdata(lua, set);
    lua_pushcclosure(lua, native_add_to_set, 1);
    lua_setfield(lua, -2, key);
}

static void add_survey(lua_State *lua, const Survey *survey) {
    lua_newtable(lua);
    set_collector(lua, "note_path", survey->paths);
    set_collector(lua, "note_word", survey->words);
    lua_setfield(lua, -2, "survey");
}

static void add_old_tree(lua_State *lua, OldTree old) {
    static const luaL_Reg functions[] = {
        {"in_own_tree", native_in_own_tree}, {"text_in_own_tree", native_text_in_own_tree}, {0}};
    set_text(lua, "checkout", old.checkout);
    set_text(lua, "tree", old.tree);
    set_text(lua, "suite_home", old.suite_home);
    *(OldTree *)lua_newuserdatauv(lua, sizeof old, 0) = old;
    luaL_setfuncs(lua, functions, 1);
    g_auto(GStrv) environment = old_tree_environment(old);
    lua_newtable(lua);
    for (int i = 0; environment[i]; i++) {
        lua_pushstring(lua, environment[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, "environment");
}

static void push_native(lua_State *lua, const Setting *setting) {
    static const luaL_Reg functions[] = {{"suggest", native_suggest},
                                         {"value_text", native_value_text},
                                         {"resolve", native_resolve},
                                         {"exists", native_exists},
                                         {"note_input", native_note_input},
                                         {"note_progress", native_note_progress},
                                         {0}};
    const char *folder = path_absolute(path_folder(setting->file));
    lua_newtable(lua);
    lua_pushstring(lua, folder);
    luaL_setfuncs(lua, functions, 1);
    luaL_setfuncs(lua, READER_FUNCTIONS, 0);
    set_text(lua, "shapes_file", setting->inputs.shapes);
    set_text(lua, "file", setting->file);
    set_text(lua, "folder", folder);
    set_text(lua, "working_folder", path_real("."));
    add_old_tree(lua, setting->inputs.old_tree);
    lua_pushboolean(lua, setting->inputs.is_borrowed);
    lua_setfield(lua, -2, "is_borrowed");
    if (setting->inputs.survey)
        add_survey(lua, setting->inputs.survey);
    set_text(lua, "fixed_columns", names_text(fixed_column_names()));
    set_text(lua, "reserved_names", names_text(reserved_names()));
    push_device(lua, setting->device);
    lua_setfield(lua, -2, "device");
    lua_newtable(lua);
    for (const char *const *each = setting->inputs.parameters; each && *each; each++)
        set_text(lua, intern_until(*each, "="), strchr(*each, '=') + 1);
    lua_setfield(lua, -2, "parameters");
}

static int open_modules(lua_State *lua) {
    const Setting *setting = lua_touserdata(lua, 1);
    luaL_openlibs(lua);
    limits_cover_coroutines(lua);
    lua_pushstring(lua, setting->file);
    lua_setfield(lua, LUA_REGISTRYINDEX, "file");
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    push_native(lua, setting);
    lua_setfield(lua, -2, "perfsweep.native");

    // Before Lua's own searchers, so that no file can stand in for a built-in module.
    if (luaL_loadstring(
            lua, "table.insert(package.searchers, 2, ...); return (require('perfsweep.host'))") !=
        LUA_OK)
        return lua_error(lua);
    lua_pushcfunction(lua, search_builtin);
    lua_call(lua, 1, 1);
    lua_setfield(lua, LUA_REGISTRYINDEX, "host");
    return 0;
}

lua_State *host_new(const char *file, const DeviceFacts *device, SuiteInputs inputs,
                    GError **error) {
    lua_State *lua = limited_state_new();
    if (!lua)
        g_error("out of memory");
    lua_pushcfunction(lua, open_modules);
    lua_pushlightuserdata(lua, &(Setting){file ? file : "", device, inputs});
    if (lua_pcall(lua, 1, 0, 0) == LUA_OK)
        return lua;
    fail(error, "%s", lua_tostring(lua, -1));
    lua_close(lua);
    return NULL;
}

json_object *host_call(lua_State *lua, const char *function, int argument_count, GError **error) {
    int base = lua_gettop(lua) - argument_count;
    lua_getfield(lua, LUA_REGISTRYINDEX, "host");
    lua_getfield(lua, -1, "locate_error");
    lua_getfield(lua, -2, function);
    lua_remove(lua, -3);
    lua_rotate(lua, base + 1, 2);
    json_object *result = NULL;
    limits_watch(lua);
    int status = lua_pcall(lua, argument_count, 1, base + 1);
    limits_watch(NULL);
    if (status == LUA_ERRMEM) {
        lua_getfield(lua, LUA_REGISTRYINDEX, "file");
        fail(error,
             "%s: the suite ran out of memory, or passed its limit of 2 GiB; look for a table that "
             "grows without end",
             lua_tostring(lua, -1));
    } else if (status != LUA_OK)
        fail(error, "%s", lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "the suite failed");
    else
        result = lua_istable(lua, -1) ? host_to_json(lua, -1) : json_object_new_object();
    lua_settop(lua, base);
    return result;
}
