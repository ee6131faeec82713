-- The values of a shape's field, an axis or a config.
local check = require("perfsweep.base.check")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")

local axis = {}

---@alias perfsweep.Value string|number|boolean
---@alias perfsweep.Level "quick"|"full"|"exhaustive"
---@alias perfsweep.Case table<string, any>
---@alias perfsweep.Choices perfsweep.Value|(perfsweep.Value|perfsweep.Value[])[]|fun(problem: perfsweep.Case): any

---@class perfsweep.AxisOptions
---@field [integer] perfsweep.Value The values, where the levels do not differ.
---@field quick? perfsweep.Choices
---@field full? perfsweep.Choices
---@field exhaustive? perfsweep.Choices
---@field prefix? string Glued to the value, it makes an argument of the build.

---@alias perfsweep.Axis perfsweep.Choices|perfsweep.AxisOptions

axis.LEVELS = { "quick", "full", "exhaustive" }
axis.MOST_CASES = 10000000

local OPTIONS = { quick = true, full = true, exhaustive = true, prefix = true }

---first, first + step, ... up to last.
---@param first number
---@param last number
---@param step? number 1 if absent.
---@return number[]
function axis.range(first, last, step)
  step = step or 1
  if type(first) ~= "number" or type(last) ~= "number" or type(step) ~= "number" then
    mistake.raise(mistake.here(), "ps.range takes numbers: ps.range(first, last, step)")
  end
  local steps = (last - first) / step
  if step == 0 or not (steps >= 0 and steps < axis.MOST_CASES) then
    mistake.raise(
      mistake.here(),
      "a step of %s does not lead from %s to %s in up to %d values; change the step",
      step,
      first,
      last,
      axis.MOST_CASES
    )
  end
  local values = {}
  -- The slack keeps 0.3 in ps.range(0.1, 0.3, 0.1).
  for index = 0, math.floor(steps + 1e-9) do
    values[index + 1] = first + index * step
  end
  return values
end

---The powers of two from first to last, which are values and not exponents.
---@param first integer
---@param last integer
---@return integer[]
function axis.pow2(first, last)
  local place = mistake.here()
  first = check.integer(place, "the first value of ps.pow2", first, 1, 1 << 61)
  last = check.integer(place, "the last value of ps.pow2", last, first, 1 << 61)
  if first & (first - 1) ~= 0 then
    mistake.raise(
      place,
      "%d is not a power of two; ps.pow2 takes values, as in ps.pow2(64, 1 << 20)",
      first
    )
  end
  local values = {}
  while first <= last do
    values[#values + 1] = first
    first = first * 2
  end
  return values
end

---What a table with levels holds for one of them. A level that is not given is the same as `full`.
---@param spec any
---@param level perfsweep.Level
---@param place perfsweep.Place
---@return any
function axis.at_level(spec, level, place)
  if type(spec) ~= "table" then
    return spec
  end
  local has_options = false
  for key in pairs(spec) do
    if math.type(key) ~= "integer" then
      has_options = true
      if not OPTIONS[key] then
        mistake.unknown(mistake.at(place, key), "key", key, OPTIONS)
      end
    end
  end
  if not has_options then
    return spec
  end
  local list = {}
  for key, value in pairs(spec) do
    if not OPTIONS[key] then
      list[key] = value
    end
  end
  if next(list) and spec.full ~= nil then
    mistake.raise(
      mistake.at(place, "full"),
      "plain values already are the level 'full'; keep them or 'full', not both"
    )
  end
  local fallbacks = { spec[level], spec.full, next(list) and list, spec.quick, spec.exhaustive }
  for index = 1, 5 do
    if fallbacks[index] ~= nil then
      return fallbacks[index]
    end
  end
  return list
end

---@param value any
---@param name string
---@param place perfsweep.Place
---@return perfsweep.Value
function axis.normalise(value, name, place)
  local kind = type(value)
  if kind == "number" and value - value == 0 then
    return math.tointeger(value) or value
  elseif
    kind == "boolean" or (kind == "string" and utf8.len(value) and not value:find("\0", 1, true))
  then
    return value
  end
  mistake.raise(
    place,
    "a value of '%s' is %s; use a finite number, a UTF-8 string or a boolean",
    name,
    mistake.show(value)
  )
  return false
end

---Such a list, as a range is, has no repeats and needs no copy.
---@param list table
---@return boolean
local function is_ascending(list)
  local last, count = math.mininteger, 0
  for key, value in pairs(list) do
    count = count + 1
    if key ~= count or math.type(value) ~= "integer" or value <= last then
      return false
    end
    last = value
  end
  return true
end

---The distinct values of `choices`, in their order. Lists within the list are spliced in.
---@param choices any
---@param name string
---@param place perfsweep.Place
---@return perfsweep.Value[]
function axis.values(choices, name, place)
  if type(choices) == "table" and is_ascending(choices) then
    return choices
  end
  local values, seen = {}, {}
  ---@param item any
  ---@param depth integer
  local function add(item, depth)
    if type(item) == "table" and depth < 2 then
      check.list(place, ("the values of '%s'"):format(name), item)
      for _, inner in ipairs(item) do
        add(inner, depth + 1)
      end
      return
    end
    local value = axis.normalise(item, name, place)
    local identity = math.type(value) == "integer" and value or native.value_text(value)
    identity = type(identity) == "string"
        and identity:find("^%-?[1-9]%d*$")
        and math.tointeger(tonumber(identity))
      or identity
    if not seen[identity] then
      seen[identity] = true
      values[#values + 1] = value
    end
  end
  add(choices, 0)
  return values
end

return axis
