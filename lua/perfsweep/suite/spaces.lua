-- Turns a suite's shapes, axes and configs into the dimensions that each level sweeps.
local axis = require("perfsweep.suite.axis")
local check = require("perfsweep.base.check")
local fitting = require("perfsweep.shapes.fitting")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local shape_files = require("perfsweep.shapes.shapes")
local tables = require("perfsweep.base.tables")
local tuned = require("perfsweep.tuned.tuned")

local spaces = {}

---One name and its values at one level.
---@class perfsweep.Dimension
---@field name string
---@field place perfsweep.Place
---@field values? perfsweep.Value[]
---@field derive? fun(problem: perfsweep.Case): any
---@field whole? fun(problem: perfsweep.Case): perfsweep.Case[] Whole configs, in place of one name's values.

---@class perfsweep.ShapeSpace
---@field fixed perfsweep.Case The fields with one value. An axis among them is not swept.
---@field varied perfsweep.Dimension[]

---@class perfsweep.Space
---@field shapes perfsweep.ShapeSpace[]
---@field axes perfsweep.Dimension[]
---@field configs perfsweep.Dimension[]

local RESERVED = tables.set_of(native.reserved_names .. " and or not quick full exhaustive")
local NOTHING_VARIES = {}

---@param suite perfsweep.Suite
---@param name any
---@param role "shapes"|"axes"|"configs"
---@param place perfsweep.Place
local function declare(suite, name, role, place)
  if suite.roles[name] == role then
    return
  elseif type(name) ~= "string" or not name:find("^[%a_][%w_.]*$") then
    mistake.raise(
      place,
      "%s in '%s' is not a name; write NAME = values, with letters, digits and _",
      mistake.show(name),
      role
    )
  elseif suite.roles[name] then
    mistake.raise(place, "'%s' is in both '%s' and '%s'; keep one", name, suite.roles[name], role)
  elseif RESERVED[name] then
    mistake.raise(
      place,
      "'%s' is taken by a fixed column of the results, a level or --filter; call it '%s_value', say",
      name,
      name
    )
  end
  suite.roles[name] = role
end

---Plain dimensions by name, then those that are functions of them.
---@param suite perfsweep.Suite
---@param specs table<string, any>
---@param role "shapes"|"axes"|"configs"
---@param level perfsweep.Level
---@return perfsweep.Dimension[]
local function dimensions(suite, specs, role, level)
  local plain, derived, outer = {}, {}, mistake.at(suite.place, role)
  for _, name in ipairs(tables.sorted_keys(specs)) do
    local spec, place = specs[name], mistake.at(outer, name)
    declare(suite, name, role, place)
    if type(spec) == "table" and spec.prefix ~= nil then
      if type(spec.prefix) ~= "string" then
        mistake.raise(mistake.at(place, "prefix"), "'prefix' must be a string, such as \"-DTILE=\"")
      end
      suite.prefixes[name] = spec.prefix
    end
    local choices = axis.at_level(spec, level, place)
    if type(choices) == "table" and #choices == 1 and type(choices[1]) == "function" then
      choices = choices[1]
    end
    if type(choices) == "function" then
      local source = tuned.source_of(choices)
      choices = source and tuned.values_of(source, name, suite) or choices
      table.insert(
        derived,
        { name = name, place = mistake.within(choices, place), derive = choices }
      )
    else
      table.insert(
        plain,
        { name = name, place = place, values = axis.values(choices, name, place) }
      )
      if #plain[#plain].values == 0 then
        mistake.raise(
          place,
          "'%s' has no values, which leaves no cases; give it one or remove it",
          name
        )
      end
    end
  end
  return tables.extend(plain, derived)
end

---A table of names, as opposed to an axis, whose keys are numbers and levels.
---@param spec any
---@return boolean
local function is_group(spec)
  for key in pairs(type(spec) == "table" and spec or {}) do
    if
      type(key) ~= "string"
      or key == "prefix"
      or native.suggest(key, { "prefix", table.unpack(axis.LEVELS) }):find("^did you mean")
    then
      return false
    end
  end
  return type(spec) == "table" and next(spec) ~= nil
end

---{ qk = { tile = ... } } becomes { ["qk.tile"] = ... }.
---@param specs table
---@param place perfsweep.Place
---@param prefix? string
---@param flat? table
---@return table
local function flattened(specs, place, prefix, flat)
  prefix, flat = prefix or "", flat or {}
  if select(2, prefix:gsub("%.", "")) > 8 then
    mistake.raise(place, "configs nest more than 8 deep; flatten them")
  end
  for name, spec in pairs(specs) do
    if type(name) == "string" and is_group(spec) then
      flattened(spec, place, prefix .. name .. ".", flat)
    else
      flat[prefix == "" and name or prefix .. name] = spec
    end
  end
  return flat
end

---`configs` is a product of axes, or whole configs: a list of them, or a tuning table.
---@param suite perfsweep.Suite
---@param level perfsweep.Level
---@return perfsweep.Dimension[]
local function config_dimensions(suite, level)
  local place, configs = mistake.at(suite.place, "configs"), suite.configs or {} --[[@as any]]
  if type(configs) == "table" and (configs.quick or configs.full or configs.exhaustive) then
    configs = axis.at_level(configs, level, place)
  end
  local source, names, whole = tuned.source_of(configs), {}, nil
  if source then
    names, whole = tuned.configs_of(source, suite)
  elseif type(configs) ~= "table" then
    mistake.raise(
      place,
      "'configs' must be NAME = values, a list of whole configs, or ps.tuned(FILE)"
    )
  elseif configs[1] == nil then
    return dimensions(suite, flattened(configs, place), "configs", level)
  else
    check.list(place, "a list of whole configs", configs)
    local flat = {}
    for index, config in ipairs(configs) do
      if type(config) ~= "table" then
        mistake.raise(
          place,
          "config %d is %s; write it as { NAME = value }",
          index,
          mistake.show(config)
        )
      end
      config = flattened(config, place)
      flat[index] = config
      for name, value in pairs(config) do
        config[name] = axis.normalise(value, name, mistake.at(place, name))
        names[#names + 1] = name
      end
    end
    whole = function()
      return flat
    end
  end
  for _, name in ipairs(names) do
    declare(suite, name, "configs", mistake.at(place, name))
  end
  return { { name = "configs", place = place, whole = whole } }
end

---@param suite perfsweep.Suite
---@param level perfsweep.Level
---@return perfsweep.Shape[]
local function shapes_at(suite, level)
  local place, first_key = mistake.at(suite.place, "shapes"), next(suite.shapes)
  if type(first_key) == "string" and type(suite.shapes[first_key]) ~= "table" then
    mistake.raise(place, "'shapes' is a list of shapes; write shapes = { { %s = ... } }", first_key)
  end
  local list = axis.at_level(suite.shapes, level, place)
  if type(list) ~= "table" or #list == 0 then
    mistake.raise(place, "'shapes' needs at least one shape, as in shapes = { { n = 1024 } }")
  end
  check.list(place, "'shapes'", list)
  for index, shape in ipairs(list) do
    if type(shape) ~= "table" then
      mistake.raise(place, "shape %d is %s; write it as { n = 1024 }", index, mistake.show(shape))
    end
  end
  return list
end

---@param suite perfsweep.Suite
---@param shape perfsweep.Shape
---@param style perfsweep.Style
---@param level perfsweep.Level
---@return perfsweep.ShapeSpace
local function shape_space(suite, shape, style, level)
  local origin, fixed, varied = shape_files.origin_of(shape), {}, nil
  local place = mistake.at(suite.place, "shapes")
  for name, spec in pairs(origin and fitting.fit(shape, origin, style) or shape) do
    if type(spec) == "table" or type(spec) == "function" then
      varied = varied or {}
      varied[name] = spec
    else
      local at = origin or mistake.at(place, name)
      if not (origin and style.axes[name] ~= nil) then
        declare(suite, name, "shapes", at)
      end
      fixed[name] = axis.normalise(spec, name, at)
    end
  end
  return {
    fixed = fixed,
    varied = varied and dimensions(suite, varied, "shapes", level) or NOTHING_VARIES,
  }
end

---Also fills in the suite's `roles` and `prefixes`.
---@param suite perfsweep.Suite
---@return table<perfsweep.Level, perfsweep.Space>
function spaces.of(suite)
  local given = native.shapes_file
    and shape_files.read(native.shapes_file, suite.op and suite.op.name)
  local by_level, made_by_style = {}, {}
  for _, level in ipairs(axis.LEVELS) do
    local list, own, shapes = shapes_at(suite, level), {}, {}
    for _, shape in ipairs(list) do
      own[#own + 1] = not shape_files.origin_of(shape) and shape or nil
    end
    -- A shape in which nothing varies is the same at each level, so a long list is held once.
    local style = fitting.style_of(suite, own)
    local made = made_by_style[style.identity] or {}
    made_by_style[style.identity] = made
    for index, shape in ipairs(given or list) do
      shapes[index] = made[shape] or shape_space(suite, shape, style, level)
      made[shape] = shapes[index].varied == NOTHING_VARIES and shapes[index] or nil
    end
    by_level[level] = { shapes = shapes, axes = dimensions(suite, style.axes, "axes", level) }
  end
  -- Only now, since a tuning table's columns are configs unless some level has them in a problem.
  for _, level in ipairs(axis.LEVELS) do
    by_level[level].configs = config_dimensions(suite, level)
  end
  return by_level
end

return spaces
