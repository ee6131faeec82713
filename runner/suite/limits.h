// Keeps a suite with a mistake from running for ever or taking all the memory.
#pragma once

#include <lua.h>

lua_State *limited_state_new(void);

// Call it once the standard libraries are open.
void limits_cover_coroutines(lua_State *lua);
// Watches the state's time until it is called with NULL. One state runs at a time.
void limits_watch(lua_State *lua);
// A suite that yields a case is not stuck.
void limits_note_progress(void);
