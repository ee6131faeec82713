#include "suite/limits.h"

#include "base/base.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_STUCK_S = 10, MOST_MEGABYTES = 2048, COROUTINE_INSTRUCTIONS = 100000 };

static GMutex lock;
static lua_State *watched;
static gint has_progressed;
static double progress_s;

// Of all states together. A refusal makes Lua collect garbage, and then raise an error.
static void *allocate(void *context G_GNUC_UNUSED, void *block, size_t before, size_t after) {
    static gssize used;
    gssize growth = (gssize)after - (block ? (gssize)before : 0);
    void *moved = NULL;
    if (!after)
        free(block);
    else if ((growth > 0 && g_atomic_pointer_add(&used, 0) + growth > (gssize)MOST_MEGABYTES
                                                                          << 20) ||
             !(moved = realloc(block, after)))
        return NULL;
    g_atomic_pointer_add(&used, growth);
    return moved;
}

lua_State *limited_state_new(void) {
    return lua_newstate(allocate, NULL);
}

// By the processor's time, so that waiting for a tool does not count. Once it is over, the hook
// stays, and a pcall cannot swallow the error for long.
static void check_time(lua_State *lua, lua_Debug *where) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    double now_s = seconds_of(now);
    if (g_atomic_int_compare_and_exchange(&has_progressed, 1, 0))
        progress_s = now_s;
    if (now_s - progress_s > MOST_STUCK_S) {
        lua_sethook(lua, check_time, LUA_MASKCOUNT, 1);
        lua_getinfo(lua, "Sl", where);
        lua_pushfstring(
            lua,
            "%s:%d: the suite has run for %d s without yielding a case; look for an endless loop",
            where->short_src, where->currentline, MOST_STUCK_S);
        lua_error(lua);
    }
}

static void check_time_once(lua_State *lua, lua_Debug *where) {
    check_time(lua, where);
    lua_sethook(lua, NULL, 0, 0);
}

// Stands in for coroutine.create or coroutine.wrap, its upvalue. A coroutine has a hook of its own,
// which the watcher cannot reach.
static int create_watched(lua_State *lua) {
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, 1);
    if (lua_isfunction(lua, 1))
        lua_getupvalue(lua, 1, 1);
    lua_sethook(lua_tothread(lua, -1), check_time, LUA_MASKCOUNT, COROUTINE_INSTRUCTIONS);
    lua_settop(lua, 1);
    return 1;
}

void limits_cover_coroutines(lua_State *lua) {
    lua_getglobal(lua, LUA_COLIBNAME);
    for (const char *const *name = (const char *const[]){"create", "wrap", NULL}; *name; name++) {
        lua_getfield(lua, -1, *name);
        lua_pushcclosure(lua, create_watched, 1);
        lua_setfield(lua, -2, *name);
    }
    lua_pop(lua, 1);
}

// A standing hook would slow every instruction. Lua allows one to be set from outside.
G_NORETURN static void *keep_watch(void *context G_GNUC_UNUSED) {
    for (;;) {
        g_usleep(G_USEC_PER_SEC / 2);
        HOLD(&lock);
        if (watched)
            lua_sethook(watched, check_time_once, LUA_MASKCOUNT, 1);
    }
}

void limits_watch(lua_State *lua) {
    static GThread *watcher;
    HOLD(&lock);
    watcher = watcher ? watcher : g_thread_new("limits", keep_watch, NULL);
    if (watched)
        lua_sethook(watched, NULL, 0, 0);
    watched = lua;
    limits_note_progress();
}

void limits_note_progress(void) {
    g_atomic_int_set(&has_progressed, 1);
}
