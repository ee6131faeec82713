-- The Lua environment in which a suite's file runs.
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local own_tree = require("perfsweep.suite.own_tree")
local survey = require("perfsweep.suite.survey")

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
    own_tree.use()
  elseif native.survey then
    survey.start(native.survey)
  end
  -- After the built-in modules, so that no file can stand in for one.
  table.insert(package.searchers, 3, search_beside_suite)
end

return environment
