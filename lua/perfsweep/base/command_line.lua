-- Turns what a suite writes into the arguments and the input files of a command.
local check = require("perfsweep.base.check")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")

local command_line = {}

---@alias perfsweep.Words (string|number)[]

---Text for a command may hold paths, which a survey notes and a borrowed suite leads into its tree.
---@param text string
---@return string
function command_line.own_text(text)
  if native.survey then
    native.survey.note_word(text)
  end
  return native.is_borrowed and native.text_in_own_tree(text) or text
end

---A command's arguments, with numbers written out.
---@param list any
---@param what string
---@param place perfsweep.Place
---@return string[]
function command_line.words(list, what, place)
  if type(list) ~= "table" then
    mistake.raise(
      place,
      "%s must be a list with a string for each argument, not %s; no shell splits it",
      what,
      mistake.show(list)
    )
  end
  check.list(place, what, list)
  local words = {}
  for index, word in ipairs(list) do
    if type(word) ~= "string" and type(word) ~= "number" then
      mistake.raise(place, "item %d of %s is %s; use a string", index, what, mistake.show(word))
    end
    words[index] = command_line.own_text(native.value_text(word))
  end
  return words
end

---@param defines table<string, any>
---@param separator string
---@param place perfsweep.Place
---@return string[] definitions Sorted, so that equal defines share a build.
function command_line.definitions(defines, separator, place)
  local list = {}
  for index, name in ipairs(tables.sorted_keys(defines)) do
    local value = defines[name]
    if type(name) ~= "string" or not name:find("^[%a_][%w_]*$") then
      mistake.raise(
        place,
        "%s is not a name for a define; write defines = { NAME = value }",
        mistake.show(name)
      )
    elseif
      type(value) == "table"
      or type(value) == "function"
      or tostring(value):find("[\r\n]")
    then
      mistake.raise(
        mistake.at(place, name),
        "the define %s is %s; use a number, a boolean or one line of text",
        name,
        mistake.show(value)
      )
    end
    local text = native.value_text(value == true and 1 or value or 0)
    list[index] = name .. separator .. command_line.own_text(text)
  end
  return list
end

---@param command string[]
---@param extra string[]
---@return string[]
function command_line.splice(command, extra)
  local words, spliced, own_extra = {}, false, {}
  for index, word in ipairs(extra) do
    own_extra[index] = command_line.own_text(word)
  end
  for _, word in ipairs(command) do
    spliced = spliced or word == "{args}"
    local part = word == "{args}" and own_extra or { word }
    tables.extend(words, part)
  end
  return spliced and words or tables.extend(words, own_extra)
end

---@param command any A list, or a function of the case.
---@param c perfsweep.Case
---@param place perfsweep.Place
---@return string[]
function command_line.command_for(command, c, place)
  local words =
    command_line.words(type(command) == "function" and command(c) or command, "'command'", place)
  if #words == 0 then
    mistake.raise(place, "'command' is empty; start it with the program")
  end
  return words
end

---@param files? fun(c: perfsweep.Case): table<string, string>
---@param c perfsweep.Case
---@param place perfsweep.Place
---@return table<string, string>?
function command_line.files_for(files, c, place)
  local made = files and files(c)
  local is_valid = made == nil or type(made) == "table"
  for name, text in pairs(is_valid and made or {}) do
    is_valid = is_valid
      and type(name) == "string"
      and name:find("^[%w_][%w_.-]*$") ~= nil
      and type(text) == "string"
  end
  if not is_valid then
    mistake.raise(
      mistake.at(place, "files"),
      "'files' must return { [NAME] = text }, with plain file names"
    )
  end
  local own = made and {}
  for name, text in pairs(made or {}) do
    own[name] = command_line.own_text(text)
  end
  return own
end

return command_line
