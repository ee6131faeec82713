-- ps.tuned: the tables that `perfsweep tune` writes, and rocMLIR's tuning TSV, as a suite's configs.
local axis = require("perfsweep.suite.axis")
local check = require("perfsweep.base.check")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")
local tuning_csv = require("perfsweep.tuned.csv")
local tuning_tsv = require("perfsweep.tuned.tsv")

local tuned = {}

---@class perfsweep.TuningSource
---@field path string
---@field default? perfsweep.Value|perfsweep.Case
---@field place perfsweep.Place

---@class perfsweep.TuningTable
---@field names string[] Of its configs.
---@field look_up fun(problem: perfsweep.Case): perfsweep.Case[]?

---@type table<function, perfsweep.TuningSource>
local sources = setmetatable({}, { __mode = "k" })

---The configs that a tuning table gives each problem. Use it as the values of one config, or as the
---whole of `configs`. A problem that the table lacks is an error unless there is a `default`.
---@param file string
---@param options? {default?: perfsweep.Value|perfsweep.Case}
---@return function
function tuned.new(file, options)
  local place = mistake.here()
  check.options(
    place,
    "the options of ps.tuned",
    options or {},
    { default = "string|number|boolean|table" }
  )
  local path = native.resolve(tostring(file))
  -- A function, so that it can stand wherever values that depend on the problem can.
  local function marker()
    mistake.raise(place, "ps.tuned is not to be called; write configs = { NAME = ps.tuned(FILE) }")
  end
  sources[marker] = { path = path, default = (options or {}).default, place = place }
  return marker
end

---@param value any
---@return perfsweep.TuningSource?
function tuned.source_of(value)
  return sources[value]
end

---@param problem perfsweep.Case
---@return string
local function show_problem(problem)
  local parts = {}
  for index, name in ipairs(tables.sorted_keys(problem)) do
    parts[index] = name .. "=" .. native.value_text(problem[name])
  end
  return table.concat(parts, " ")
end

---@param source perfsweep.TuningSource
---@return any
local function refuse_absent_table(source)
  return mistake.raise(
    source.place,
    "there is no file %s; paths start at the suite's folder, and perfsweep tune writes such tables",
    source.path
  )
end

---Each level asks for the table, and it is read once.
---@param source perfsweep.TuningSource
---@param suite perfsweep.Suite
---@param name string What a lone config is called.
---@return perfsweep.TuningTable
local function table_of(source, suite, name)
  local key = name .. " " .. source.path
  if suite.tuning_tables[key] then
    return suite.tuning_tables[key]
  elseif not select(2, native.resolve(source.path)) then
    refuse_absent_table(source)
  elseif not source.path:lower():find("%.tsv$") then
    suite.tuning_tables[key] = tuning_csv.read(source.path, suite)
  elseif suite.op then
    suite.tuning_tables[key] = tuning_tsv.read(source.path, suite.op, name)
  else
    mistake.raise(
      source.place,
      "rocMLIR's tuning TSV is for suites with an op; add op = ps.op.gemm, say"
    )
  end
  return suite.tuning_tables[key]
end

---@param source perfsweep.TuningSource
---@param names string[] The table's configs.
---@param lone string? The one config that the suite takes from it.
---@return perfsweep.Case? config
local function default_config(source, names, lone)
  local default, known = source.default, tables.set_of(table.concat(names, " "))
  if default == nil then
    return nil
  elseif type(default) ~= "table" and lone then
    default = { [lone] = default }
  elseif type(default) ~= "table" or default[1] ~= nil or (lone and default[lone] == nil) then
    mistake.raise(
      source.place,
      "'default' must be one config; write default = { %s = ... }",
      lone or table.concat(names, " = ..., ")
    )
  end
  local config = {}
  for name, value in
    pairs(default --[[@as table]])
  do
    if not known[name] then
      mistake.unknown(source.place, "config", name, known)
    end
    config[name] = axis.normalise(value, name, source.place)
  end
  return config
end

---@param source perfsweep.TuningSource
---@param tuning perfsweep.TuningTable
---@param lone string?
---@return fun(problem: perfsweep.Case): perfsweep.Case[]
local function with_default(source, tuning, lone)
  local default = default_config(source, tuning.names, lone)
  return function(problem)
    local found = tuning.look_up(problem)
    if not found and not default then
      mistake.raise(
        source.place,
        "%s has no row for the problem %s on %s; tune it at a level that lists its configs, "
          .. "or write ps.tuned(FILE, { default = VALUE })",
        source.path,
        show_problem(problem),
        native.device.chip
      )
    end
    return found or { default }
  end
end

---@param source perfsweep.TuningSource
---@param suite perfsweep.Suite
---@return string[] names
---@return fun(problem: perfsweep.Case): perfsweep.Case[]
function tuned.configs_of(source, suite)
  -- Only a level that runs needs its table, so that another can be tuned before there is one.
  if not select(2, native.resolve(source.path)) then
    return {}, function()
      return refuse_absent_table(source)
    end
  end
  local tuning = table_of(source, suite, "perfConfig")
  return tuning.names, with_default(source, tuning, #tuning.names == 1 and tuning.names[1] or nil)
end

---@param source perfsweep.TuningSource
---@param name string
---@param suite perfsweep.Suite
---@return fun(problem: perfsweep.Case): perfsweep.Case[]
local function column_of(source, name, suite)
  local tuning = table_of(source, suite, name)
  if not tables.set_of(table.concat(tuning.names, " "))[name] then
    mistake.raise(
      source.place,
      "%s has no column '%s'; %s",
      source.path,
      name,
      native.suggest(name, tuning.names)
    )
  end
  return with_default(source, tuning, name)
end

---The table is read at the first problem, so that another level can be tuned before there is one.
---@param source perfsweep.TuningSource
---@param name string
---@param suite perfsweep.Suite
---@return fun(problem: perfsweep.Case): perfsweep.Value[]
function tuned.values_of(source, name, suite)
  local configs
  return function(problem)
    configs = configs or column_of(source, name, suite)
    local values = {}
    for index, config in ipairs(configs(problem)) do
      -- A spreadsheet saves "" as an empty cell.
      values[index] = config[name] == nil and "" or config[name]
    end
    return values
  end
end

return tuned
