-- Notes the files that a suite reads or names, so that a revision which lacks them can borrow them.
local native = require("perfsweep.native")

local survey = {}

---@param library table
---@param names string[]
---@param note fun(first_argument: string)
local function observe(library, names, note)
  for _, name in ipairs(names) do
    local original = library[name]
    rawset(library, name, function(first, ...)
      if type(first) == "string" then
        note(first)
      end
      return original(first, ...)
    end)
  end
end

---@param notes {note_path: fun(path: string), note_word: fun(word: string)}
function survey.start(notes)
  ---@param path string As Lua's own functions take it, from the working folder.
  local function note_opened(path)
    notes.note_path(path:sub(1, 1) == "/" and path or native.working_folder .. "/" .. path)
  end
  observe(native, { "resolve" }, notes.note_path)
  observe(io, { "open", "lines", "input" }, note_opened)
  observe(_G, { "dofile", "loadfile" }, note_opened)
  observe(io, { "popen" }, notes.note_word)
  observe(os, { "execute" }, notes.note_word)
  observe(_G, { "require" }, function(name)
    local path = not package.loaded[name] and package.searchpath(name, package.path)
    if path then
      note_opened(path)
    end
  end)
  rawset(_G, "print", function() end)
end

return survey
