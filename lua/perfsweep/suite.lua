-- Checks what ps.suite is given, and puts it in the form that the rest works with.
local axis = require("perfsweep.axis")
local backend = require("perfsweep.backend")
local check = require("perfsweep.check")
local mistake = require("perfsweep.mistake")
local native = require("perfsweep.native")
local shape_files = require("perfsweep.shapes")
local source_backend = require("perfsweep.backends.source")
local tables = require("perfsweep.tables")
local tuned = require("perfsweep.tuned")

local suite = {}

---@alias perfsweep.Tolerance number|{rel?: number, abs?: number}
---@alias perfsweep.Shape table<string, perfsweep.Axis>

---@class perfsweep.ReferenceOptions
---@field file perfsweep.SourceFile
---@field entry string
---@field flags? string[]
---@field kernel? fun(c: perfsweep.Case): {defines?: table, grid?: perfsweep.Extent, block?: perfsweep.Extent, shared?: integer}

---@class perfsweep.SuiteOptions
---@field name string
---@field backend perfsweep.Backend
---@field op? perfsweep.Op
---@field shapes perfsweep.Shape[]|table<perfsweep.Level, perfsweep.Shape[]>
---@field axes? table<string, perfsweep.Axis> What is computed, beside the shape.
---@field configs? table<string, perfsweep.Axis>|perfsweep.Case[]|function How it is computed.
---@field kernel? fun(c: perfsweep.Case, op: perfsweep.Operands): perfsweep.Kernel
---@field reference? perfsweep.ReferenceOptions|false
---@field yardstick? perfsweep.Backend A library or a tool that each problem is also timed with.
---@field skip? fun(c: perfsweep.Case): string?
---@field known_failure? fun(c: perfsweep.Case): string?
---@field tolerance? perfsweep.Tolerance|fun(c: perfsweep.Case): perfsweep.Tolerance?
---@field threshold? number|fun(c: perfsweep.Case): number? In percent.
---@field cache? "cold"|"warm"
---@field was? table<string, perfsweep.Value> The values that cases had before these names were added.
---@field prepare? string[]|string[][] Commands that build the toolchain.

---One name and its values at one level.
---@class perfsweep.Dimension
---@field name string
---@field place perfsweep.Place
---@field values? perfsweep.Value[]
---@field derive? fun(problem: perfsweep.Case): any
---@field whole? fun(problem: perfsweep.Case): perfsweep.Case[] Whole configs, in place of one name's values.

---@class perfsweep.Space
---@field shapes {[integer]: perfsweep.Dimension, fixed: perfsweep.Case}[]
---@field axes perfsweep.Dimension[]
---@field configs perfsweep.Dimension[]

---@class perfsweep.Suite: perfsweep.SuiteOptions
---@field place perfsweep.Place
---@field roles table<string, "shapes"|"axes"|"configs">
---@field prefixes table<string, string>
---@field spaces table<perfsweep.Level, perfsweep.Space>
---@field given_shapes? perfsweep.Shape[] From --shapes.
---@field reference_backend? perfsweep.Backend

local SUITE = {}
local OPTIONS = {
  name = "!string",
  backend = "!table",
  op = "table",
  yardstick = "table",
  shapes = "!table",
  axes = "table",
  configs = "table|function",
  kernel = "function",
  reference = "table|boolean",
  skip = "function",
  known_failure = "function",
  tolerance = "number|table|function",
  threshold = "number|function",
  cache = "string",
  was = "table",
  prepare = "table",
}
local REFERENCE_OPTIONS =
  { file = "!string|table", entry = "!string", flags = "table", kernel = "function" }

---@param value any
---@return boolean
function suite.is_suite(value)
  return getmetatable(value) == SUITE
end

---@param self perfsweep.Suite
---@param name any
---@param role "shapes"|"axes"|"configs"
---@param place perfsweep.Place
local function declare(self, name, role, place)
  if self.roles[name] == role then
    return
  elseif type(name) ~= "string" or not name:find("^[%a_][%w_.]*$") then
    mistake.raise(
      place,
      "%s in '%s' is not a name; write NAME = values, with letters, digits and _",
      mistake.show(name),
      role
    )
  elseif self.roles[name] then
    mistake.raise(place, "'%s' is in both '%s' and '%s'; keep one", name, self.roles[name], role)
  elseif
    (" " .. native.fixed_columns .. " and or not quick full exhaustive "):find(
      " " .. name .. " ",
      1,
      true
    )
  then
    mistake.raise(
      place,
      "'%s' is taken by a fixed column of the results, a level or --filter; call it '%s_value', say",
      name,
      name
    )
  end
  self.roles[name] = role
end

---Plain dimensions by name, then those that are functions of them.
---@param self perfsweep.Suite
---@param specs table<string, any>
---@param role "shapes"|"axes"|"configs"
---@param level perfsweep.Level
---@return perfsweep.Dimension[]
local function dimensions(self, specs, role, level)
  local plain, derived, outer = {}, {}, mistake.at(self.place, role)
  for _, name in ipairs(tables.sorted_keys(specs)) do
    local spec, place = specs[name], mistake.at(outer, name)
    declare(self, name, role, place)
    if type(spec) == "table" and spec.prefix ~= nil then
      if type(spec.prefix) ~= "string" then
        mistake.raise(mistake.at(place, "prefix"), "'prefix' must be a string, such as \"-DTILE=\"")
      end
      self.prefixes[name] = spec.prefix
    end
    local choices = axis.at_level(spec, level, place)
    if type(choices) == "table" and #choices == 1 and type(choices[1]) == "function" then
      choices = choices[1]
    end
    if type(choices) == "function" then
      local source = tuned.source_of(choices)
      choices = source and tuned.values_of(source, name, self) or choices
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
---@param self perfsweep.Suite
---@param level perfsweep.Level
---@return perfsweep.Dimension[]
local function config_dimensions(self, level)
  local place, configs = mistake.at(self.place, "configs"), self.configs or {} --[[@as any]]
  if type(configs) == "table" and (configs.quick or configs.full or configs.exhaustive) then
    configs = axis.at_level(configs, level, place)
  end
  local source, names, whole = tuned.source_of(configs), {}, nil
  if source then
    names, whole = tuned.configs_of(source, self)
  elseif type(configs) ~= "table" then
    mistake.raise(
      place,
      "'configs' must be NAME = values, a list of whole configs, or ps.tuned(FILE)"
    )
  elseif configs[1] == nil then
    return dimensions(self, flattened(configs, place), "configs", level)
  else
    check.list(place, "a list of whole configs", configs)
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
      configs[index] = config
      for name, value in pairs(config) do
        config[name] = axis.normalise(value, name, mistake.at(place, name))
        names[#names + 1] = name
      end
    end
    whole = function()
      return configs
    end
  end
  for _, name in ipairs(names) do
    declare(self, name, "configs", mistake.at(place, name))
  end
  return { { name = "configs", place = place, whole = whole } }
end

---@param self perfsweep.Suite
---@param level perfsweep.Level
---@return perfsweep.Space
local function space_at(self, level)
  local place, shapes = mistake.at(self.place, "shapes"), {}
  local first_key = next(self.shapes)
  if type(first_key) == "string" and type(self.shapes[first_key]) ~= "table" then
    mistake.raise(place, "'shapes' is a list of shapes; write shapes = { { %s = ... } }", first_key)
  end
  local list = axis.at_level(self.shapes, level, place)
  if type(list) ~= "table" or #list == 0 then
    mistake.raise(place, "'shapes' needs at least one shape, as in shapes = { { n = 1024 } }")
  end
  check.list(place, "'shapes'", list)
  local own, axes = {}, self.axes or {}
  for index, shape in ipairs(list) do
    if type(shape) ~= "table" then
      mistake.raise(place, "shape %d is %s; write it as { n = 1024 }", index, mistake.show(shape))
    end
    own[#own + 1] = not shape_files.origin_of(shape) and shape or nil
  end
  for index, shape in ipairs(self.given_shapes or list) do
    -- What a file says of an axis holds for its problem, and the axis is not swept there.
    local fixed = {}
    if shape_files.origin_of(shape) then
      shape = shape_files.fit(shape, self, own)
      for name in pairs(axes) do
        fixed[name], shape[name] = shape[name], nil
      end
    end
    shapes[index] = dimensions(self, shape, "shapes", level)
    shapes[index].fixed = fixed
  end
  return {
    shapes = shapes,
    axes = dimensions(self, axes, "axes", level),
    configs = {},
  }
end

---A misspelt field would silently leave the op's default in force.
---@param self perfsweep.Suite
local function check_against_op(self)
  local unused = {}
  for _, field in ipairs(tables.sorted_keys(self.op.fields)) do
    unused[#unused + 1] = not self.roles[field] and field or nil
  end
  for _, name in ipairs(tables.sorted_keys(self.roles)) do
    local place, advice =
      mistake.at(mistake.at(self.place, self.roles[name]), name), native.suggest(name, unused)
    if self.op.fields[name] == nil then
      if self.roles[name] ~= "configs" and advice:find("^did you mean") then
        mistake.raise(place, "the op %s has no field '%s'; %s", self.op.name, name, advice)
      end
    elseif self.roles[name] == "configs" then
      mistake.raise(
        place,
        "'%s' changes what %s computes; move it from 'configs' to 'axes'",
        name,
        self.op.name
      )
    end
  end
end

---@param self perfsweep.Suite
local function check_parts(self)
  local place = self.place
  if not self.name:find("^[%w_][%w_.-]*$") or #self.name > 100 then
    mistake.raise(
      mistake.at(place, "name"),
      "the name becomes a folder's; use up to 100 letters, digits, '_', '-' and '.'"
    )
  elseif not backend.is_backend(self.backend) then
    mistake.raise(
      mistake.at(place, "backend"),
      "'backend' must come from ps.backend, as in ps.backend.source({ file = ... })"
    )
  elseif self.op and not (self.op.fields and self.op.operands) then
    mistake.raise(mistake.at(place, "op"), "'op' must come from ps.op, as in ps.op.gemm")
  elseif
    self.yardstick
    and not (backend.is_backend(self.yardstick) and (self.yardstick.library or self.yardstick.tool))
  then
    mistake.raise(
      mistake.at(place, "yardstick"),
      "'yardstick' must be a library or a command, as in ps.backend.vendor_blas()"
    )
  elseif not self.op and not self.kernel and not self.backend.tool and not self.backend.check then
    mistake.raise(
      mistake.at(place, "name"),
      "the suite does not say how to launch a case; add kernel = function(c) return { args = ... } end"
    )
  elseif self.cache and self.cache ~= "cold" and self.cache ~= "warm" then
    mistake.unknown(
      mistake.at(place, "cache"),
      "cache mode",
      self.cache,
      { cold = true, warm = true }
    )
  end
end

---@param options perfsweep.SuiteOptions
---@return perfsweep.Suite
function suite.new(options)
  local place = mistake.here()
  check.options(place, "ps.suite", options, OPTIONS)
  local self = { place = place, roles = {}, prefixes = {}, spaces = {} }
  for key, value in pairs(options) do
    self[key] = value
  end
  ---@cast self perfsweep.Suite
  check_parts(self)
  for _, each in ipairs({ self.backend, self.yardstick }) do
    if each.check then
      each.check(self)
    end
  end
  self.given_shapes = native.shapes_file
    and shape_files.read(native.shapes_file, self.op and self.op.name)
  local reference = self.reference
  if reference then
    local at = mistake.at(place, "reference")
    check.options(at, "'reference'", reference, REFERENCE_OPTIONS)
    self.reference_backend =
      source_backend.new({ file = reference.file, flags = reference.flags }, at)
  end
  for _, level in ipairs(axis.LEVELS) do
    self.spaces[level] = space_at(self, level)
  end
  -- Only now, since a tuning table's columns are configs unless some level has them in a problem.
  for _, level in ipairs(axis.LEVELS) do
    self.spaces[level].configs = config_dimensions(self, level)
  end
  if not next(self.roles) then
    mistake.raise(
      mistake.at(place, "shapes"),
      "a case needs at least one named value, as in shapes = { { n = 1024 } }"
    )
  elseif self.op then
    check_against_op(self)
  end
  for name in pairs(self.was or {}) do
    if not self.roles[name] then
      mistake.unknown(mistake.at(mistake.at(place, "was"), name), "name", name, self.roles)
    end
  end
  return setmetatable(self, SUITE)
end

return suite
