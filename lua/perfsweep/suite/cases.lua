-- Walks a suite's cases, a problem at a time, without holding them.
local axis = require("perfsweep.suite.axis")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")

local cases = {}

---Gives a function that copies a case for the suite's own code, so that it can neither change the
---walk nor read a misspelt name as nil.
---@param suite perfsweep.Suite
---@return fun(values: perfsweep.Case): perfsweep.Case
function cases.viewer(suite)
  local defaults = suite.op and suite.op.fields or {}
  local groups = {}
  for name in pairs(suite.roles) do
    for dot in name:gmatch("()%.") do
      groups[name:sub(1, dot - 1)] = true
    end
  end
  local meta = {
    __index = function(case, name)
      if groups[name] then
        return setmetatable({}, {
          __index = function(_, inner)
            return case[name .. "." .. inner]
          end,
        })
      elseif not suite.roles[name] and defaults[name] == nil then
        mistake.unknown(mistake.here(), "name of a case's value", name, suite.roles)
      end
      return defaults[name] or nil
    end,
  }
  return function(values)
    local copy = {}
    for name, value in pairs(values) do
      copy[name] = value
    end
    return setmetatable(copy, meta)
  end
end

---@param list perfsweep.Dimension[]
---@param fixed perfsweep.Case
---@return number count A function counts as one value.
local function product(list, fixed)
  local count = 1.0
  for _, dimension in ipairs(list) do
    count = count * (fixed[dimension.name] == nil and dimension.values and #dimension.values or 1)
  end
  return count
end

---@param suite perfsweep.Suite
---@param count number
---@param level perfsweep.Level
local function check_size(suite, count, level)
  if count > axis.MOST_CASES then
    mistake.raise(
      mistake.at(suite.place, "shapes"),
      "level %s has %.0f cases or more, and the limit is %d; shorten an axis or split the suite",
      level,
      count,
      axis.MOST_CASES
    )
  end
end

---Calls `visit` for each combination, with `values` set to it. A name that has a value keeps it.
---@param list perfsweep.Dimension[]
---@param index integer
---@param values perfsweep.Case
---@param choose fun(dimension: perfsweep.Dimension): perfsweep.Value[]
---@param visit fun()
local function combine(list, index, values, choose, visit)
  local dimension = list[index]
  if not dimension then
    return visit()
  elseif values[dimension.name] ~= nil then
    return combine(list, index + 1, values, choose, visit)
  end
  local name = dimension.name
  for _, value in ipairs(dimension.values or choose(dimension)) do
    values[name] = value
    combine(list, index + 1, values, choose, visit)
  end
  values[name] = nil
end

---@param values perfsweep.Case
---@return string text Equal for values that name the same case.
function cases.identity(values)
  local parts = {}
  for index, name in ipairs(tables.sorted_keys(values)) do
    parts[index] = ("%s=%q"):format(name, native.value_text(values[name]))
  end
  return table.concat(parts, " ")
end

---Calls `visit` with `more` added to `values`.
---@param values perfsweep.Case
---@param more perfsweep.Case
---@param visit fun()
local function with_values(values, more, visit)
  for name, value in pairs(more) do
    values[name] = value
  end
  visit()
  for name in pairs(more) do
    values[name] = nil
  end
end

---@param configs perfsweep.Case[]
---@param values perfsweep.Case
---@param visit fun()
local function each_whole_config(configs, values, visit)
  local seen = {}
  for _, config in ipairs(configs) do
    local identity = cases.identity(config)
    if not seen[identity] then
      seen[identity] = true
      with_values(values, config, visit)
    end
  end
end

---@param suite perfsweep.Suite
---@param level perfsweep.Level
---@param on_problem fun(values: perfsweep.Case): boolean Whether its cases are wanted.
---@param on_case fun(values: perfsweep.Case)
function cases.walk(suite, level, on_problem, on_case)
  local space, view, values, count = suite.spaces[level], cases.viewer(suite), {}, 0
  local least = 0
  for _, shape in ipairs(space.shapes) do
    local fixed = shape.fixed
    least = least
      + product(shape.varied, fixed) * product(space.axes, fixed) * product(space.configs, fixed)
  end
  check_size(suite, least, level)

  ---@param dimension perfsweep.Dimension
  local function choose(dimension)
    local choices = dimension.derive(view(values))
    if choices == nil then
      mistake.raise(
        dimension.place,
        "the function for '%s' returned nothing; return a list of values, or {} for none",
        dimension.name
      )
    end
    return axis.values(
      axis.at_level(choices, level, dimension.place),
      dimension.name,
      dimension.place
    )
  end
  local function visit_case()
    count = count + 1
    check_size(suite, count, level)
    on_case(values)
  end
  local function visit_problem()
    local whole = space.configs[1] and space.configs[1].whole
    if not on_problem(values) then
      return
    elseif whole then
      each_whole_config(whole(view(values)), values, visit_case)
    else
      combine(space.configs, 1, values, choose, visit_case)
    end
  end
  local function visit_shape()
    combine(space.axes, 1, values, choose, visit_problem)
  end
  for _, shape in ipairs(space.shapes) do
    with_values(values, shape.fixed, function()
      combine(shape.varied, 1, values, choose, visit_shape)
    end)
  end
end

return cases
