-- Reports a mistake in a suite, or in a file that it reads, with its file, its line and a fix.
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")

local mistake = {}

---Where something was written: a line to start from, and the keys that lead on to it.
---@class perfsweep.Place
---@field file string
---@field line integer
---@field key? string
---@field outer? perfsweep.Place

---The innermost line of the user's code that is running.
---@return perfsweep.Place
function mistake.here()
  for level = 2, 50 do
    local frame = debug.getinfo(level, "Sl")
    if not frame then
      break
    elseif frame.source:sub(1, 1) == "@" and frame.currentline > 0 then
      return { file = frame.source:sub(2), line = frame.currentline }
    end
  end
  -- `return ps.suite(...)` is a tail call, which leaves no frame.
  return { file = native.file, line = 1 }
end

---@param place perfsweep.Place
---@param key any
---@return perfsweep.Place
function mistake.at(place, key)
  return { file = place.file, line = place.line, key = tostring(key), outer = place }
end

---Where a user's function starts, or `fallback` for anything else.
---@param value any
---@param fallback perfsweep.Place
---@return perfsweep.Place
function mistake.within(value, fallback)
  local info = type(value) == "function" and debug.getinfo(value, "S")
  if info and info.source:sub(1, 1) == "@" then
    return { file = info.source:sub(2), line = info.linedefined }
  end
  return fallback
end

---Tables keep no line numbers, so a key's line is found in the text.
---@param place perfsweep.Place
---@param lines string[]
---@return integer
local function line_of(place, lines)
  if not place.key then
    return place.line
  end
  local start = place.outer and line_of(place.outer, lines) or place.line
  local assignment = "%f[%w_]" .. place.key:gsub("%p", "%%%0") .. "[\"'%]]*%s*=[^=]"
  for offset = 0, #lines - 1 do
    local number = (start - 1 + offset) % #lines + 1
    if (lines[number]:gsub("%-%-.*", "") .. " "):find(assignment) then
      return number
    end
  end
  return start
end

---@param place perfsweep.Place
---@param format string
---@param ... any
function mistake.raise(place, format, ...)
  local lines = {}
  if place.key then
    for line in io.lines(place.file) do
      lines[#lines + 1] = line
    end
  end
  error(("%s:%d: %s"):format(place.file, line_of(place, lines), format:format(...)), 0)
end

---How a reader of a file reports a mistake without knowing where it is.
---@alias perfsweep.Refuse fun(format: string, ...: any)

---@param place perfsweep.Place
---@return perfsweep.Refuse
function mistake.refuser(place)
  return function(format, ...)
    mistake.raise(place, format, ...)
  end
end

---A value as a message shows it.
---@param value any
---@return string
function mistake.show(value)
  if type(value) == "string" then
    return ("%q"):format(value)
  elseif type(value) == "table" or type(value) == "function" then
    return "a " .. type(value)
  end
  return tostring(value)
end

---@param place perfsweep.Place
---@param what string
---@param word any
---@param known table<string, any>
function mistake.unknown(place, what, word, known)
  local advice = native.suggest(tostring(word), tables.sorted_keys(known))
  mistake.raise(place, "unknown %s '%s'; %s", what, tostring(word), advice)
end

return mistake
