-- Checks on what a suite passes in. Each raises a mistake.
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")

local check = {}

---Checks a table of options. `schema` gives each key's Lua types, as in "number|function"; a
---leading "!" makes the key required.
---@param place perfsweep.Place
---@param what string
---@param options any
---@param schema table<string, string>
function check.options(place, what, options, schema)
  if type(options) ~= "table" then
    mistake.raise(place, "%s must be a table of options, not %s", what, mistake.show(options))
  end
  for key, value in pairs(options) do
    local types = schema[key]
    if type(key) ~= "string" then
      mistake.raise(
        place,
        "%s holds %s with no name; write NAME = VALUE",
        what,
        mistake.show(value)
      )
    elseif not types then
      mistake.unknown(mistake.at(place, key), "key", key, schema)
    elseif not types:find(type(value), 1, true) then
      local wanted = types:gsub("!", ""):gsub("|", " or a ")
      mistake.raise(
        mistake.at(place, key),
        "'%s' must be a %s, not %s",
        key,
        wanted,
        mistake.show(value)
      )
    end
  end
  for key, types in pairs(schema) do
    if options[key] == nil and types:byte() == ("!"):byte() then
      mistake.raise(place, "%s needs '%s'; add %s = ...", what, key, key)
    end
  end
end

---Checks that a table is a list with no holes, which a misspelt name leaves.
---@param place perfsweep.Place
---@param what string
---@param list table
function check.list(place, what, list)
  local count = 0
  for key in pairs(list) do
    if math.type(key) ~= "integer" then
      mistake.raise(
        mistake.at(place, key),
        "%s must be a plain list; remove the key '%s'",
        what,
        tostring(key)
      )
    end
    count = count + 1
  end
  for index = 1, count do
    if list[index] == nil then
      mistake.raise(place, "item %d of %s is nil; give it a value or remove it", index, what)
    end
  end
end

---@param place perfsweep.Place
---@param what string
---@param value any
---@param least integer
---@param most integer
---@return integer
function check.integer(place, what, value, least, most)
  local integer = type(value) == "number" and math.tointeger(value)
  if not integer then
    local hint = type(value) == "number" and "; divide with // in place of /" or ""
    mistake.raise(place, "%s must be a whole number, not %s%s", what, mistake.show(value), hint)
  elseif integer < least or integer > most then
    mistake.raise(place, "%s is %d; it must be from %d to %d", what, integer, least, most)
  end
  return integer --[[@as integer]]
end

---Makes reading a name that a table lacks an error, where it would silently give nil.
---@generic T: table
---@param map T
---@param what string
---@return T
function check.strict(map, what)
  return setmetatable(map, {
    __index = function(_, key)
      mistake.unknown(mistake.here(), what, key, map)
    end,
  })
end

---@param path string
---@param place perfsweep.Place
---@return string absolute
function check.file(path, place)
  local absolute, exists = native.resolve(path)
  if not exists and not native.survey then
    mistake.raise(place, "there is no file %s; paths start at the suite's folder", absolute)
  end
  return absolute
end

return check
