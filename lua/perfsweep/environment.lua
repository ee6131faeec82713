-- The Lua environment in which a suite's file runs.
local mistake = require("perfsweep.mistake")
local native = require("perfsweep.native")

local environment = {}

---Keeps a suite from writing into the runner's output, ending it, or reading a misspelt name as nil.
local function guard_globals()
  io.output(io.stderr)
  rawset(_G, "print", function(...)
    local words = table.pack(...)
    for index = 1, words.n do
      words[index] = tostring(words[index])
    end
    io.stderr:write(table.concat(words, "\t"), "\n")
  end)
  rawset(os, "exit", function()
    mistake.raise(mistake.here(), 'a suite cannot end the program; call error("why") to refuse')
  end)
  setmetatable(_G, {
    __index = function(_, name)
      local fix = name == "ps" and 'start the file with: local ps = require("perfsweep")'
        or "define it, or put it in quotes if it is text"
      mistake.raise(mistake.here(), "'%s' is not defined; %s", tostring(name), fix)
    end,
  })
end

---A revision's suite, and the commands that it runs, see the variables that lead into its own tree.
local function use_own_tree()
  local values, exports, getenv = {}, "", os.getenv
  for _, setting in ipairs(native.environment) do
    local name, value = setting:match("^([^=]*)=(.*)$")
    values[name] = value
    if name:find("^[%a_][%w_]*$") and name ~= "PWD" then
      exports = exports .. ("export %s='%s'; "):format(name, (value:gsub("'", "'\\''")))
    end
  end
  rawset(os, "getenv", function(name)
    return values[name] or getenv(name)
  end)
  for library, name in pairs({ [io] = "popen", [os] = "execute" }) do
    local run = library[name]
    rawset(library, name, function(command, ...)
      return run(command and exports .. command, ...)
    end)
  end
end

local function note_inputs()
  for _, name in ipairs({ "open", "lines" }) do
    local open = io[name]
    rawset(io, name, function(path, ...)
      if type(path) == "string" then
        native.note_input(path)
      end
      return open(path, ...)
    end)
  end
end

---@param name string
---@return function|string
---@return string?
local function search_beside_suite(name)
  local path, exists = native.resolve(name:gsub("%.", "/") .. ".lua")
  if not exists then
    return ("no file '%s'"):format(path)
  end
  return assert(loadfile(path, "t")), path
end

function environment.set_up()
  guard_globals()
  note_inputs()
  if native.checkout then
    use_own_tree()
  end
  -- After the built-in modules, so that no file can stand in for one.
  table.insert(package.searchers, 3, search_beside_suite)
end

return environment
