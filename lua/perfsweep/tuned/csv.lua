-- The tuning.csv and quick.csv that `perfsweep tune` writes.
local csv_file = require("perfsweep.base.csv_file")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local spelling = require("perfsweep.ops.spelling")
local tables = require("perfsweep.base.tables")

local csv = {}

local FIXED_COLUMNS = tables.set_of(native.fixed_columns)

---Which columns hold what, by name.
---@class perfsweep.TuningColumns
---@field suite? integer
---@field problem string[] The names that a shape, an axis or the op has.
---@field config string[]
---@field index table<string, integer>

---@param header perfsweep.Row
---@param suite perfsweep.Suite
---@return perfsweep.TuningColumns
local function columns_of(header, suite)
  local fields, names, is_exact = suite.op and suite.op.fields or {}, {}, false
  for _, title in ipairs(header) do
    is_exact = is_exact or (title and fields[title] ~= nil)
  end
  -- Beside the op's own spellings, a name such as PAD is a config and not the op's `pad`.
  for _, known in ipairs({ is_exact and {} or fields, suite.roles }) do
    for name in pairs(known) do
      names[name:lower()] = name
    end
  end
  for _, title in ipairs(header) do
    if title and names[title:lower()] == title then
      names[title:lower()] = nil
    end
  end
  local columns = { problem = {}, config = {}, index = {} }
  for column, title in ipairs(header) do
    local name = title and (suite.roles[title] and title or names[title:lower()] or title)
    if name and name:lower() == "suite" then
      columns.suite = column
    elseif name and (suite.roles[name] or not FIXED_COLUMNS[name:lower()]) then
      local is_problem = fields[name] ~= nil or (suite.roles[name] or "configs") ~= "configs"
      table.insert(is_problem and columns.problem or columns.config, name)
      columns.index[name] = column
    end
  end
  return columns
end

---A table of several suites serves each with its own rows, and any other suite with all.
---@param rows perfsweep.Row[]
---@param column integer?
---@param name string
---@return perfsweep.Row[]
local function rows_for(rows, column, name)
  local own = {}
  for _, row in ipairs(column and rows or {}) do
    own[#own + 1] = (row[column] or ""):lower() == name:lower() and row or nil
  end
  return #own > 0 and own or rows
end

---A text that is equal for a row and a problem that mean the same.
---@param values perfsweep.Case Only those of `names`.
---@param names string[]
---@param op perfsweep.Op?
---@return string
local function key_of(values, names, op)
  local implied = op and op.implied(setmetatable(values, { __index = op.fields })) or {}
  local parts = {}
  for index, name in ipairs(names) do
    local value = implied[name] or values[name]
    parts[index] = math.type(value) == "integer" and value
      or value == nil and "\0"
      or native.value_text(value)
  end
  return table.concat(parts, "\n")
end

---@param name string
---@param value perfsweep.Value?
---@param op perfsweep.Op?
---@return perfsweep.Value? value
---@return string? advice
local function respelt(name, value, op)
  if type(value) == "string" then
    value = csv_file.value_of(value)
  end
  if value ~= nil and op and op.fields[name] ~= nil then
    return spelling.of(name, value)
  end
  return value
end

---@param path string
---@param suite perfsweep.Suite
---@return perfsweep.TuningTable
function csv.read(path, suite)
  local header, rows = csv_file.read(path)
  if not header then
    mistake.raise(
      { file = path, line = 1 },
      "it has no header; use a table that perfsweep tune wrote"
    )
  end
  ---@cast header -nil
  for _, row in ipairs(rows) do
    if #row ~= #header then
      mistake.raise(
        { file = path, line = row.line },
        "the row has %d cells and its header %d; fill it up, or put quotes round a value with commas",
        #row,
        #header
      )
    end
  end

  local columns, op = columns_of(header, suite), suite.op
  local function refuse_cell(row, name, advice)
    mistake.raise(
      { file = path, line = row.line },
      "%s is '%s'; %s",
      name,
      row[columns.index[name]],
      advice
    )
  end
  -- A cell such as 2,048 is a mistake only if the suite turns out to have a number there.
  local configs_by_key, grouped_digits = {}, {}
  for _, row in ipairs(rows_for(rows, columns.suite, suite.name)) do
    local values, config = {}, {}
    for _, name in ipairs(columns.problem) do
      local value, advice = respelt(name, row[columns.index[name]] or nil, op)
      if advice then
        refuse_cell(row, name, advice)
      elseif type(value) == "string" and value:find("^%d+[^%w.]+%d%d%d%f[%D]") then
        grouped_digits[name] = grouped_digits[name] or row
      end
      values[name] = value
    end
    for _, name in ipairs(columns.config) do
      local cell = row[columns.index[name]]
      if cell then
        config[name] = csv_file.value_of(cell)
      end
    end
    local key = key_of(values, columns.problem, op)
    configs_by_key[key] = configs_by_key[key] or {}
    table.insert(configs_by_key[key], config)
  end

  local function look_up(problem)
    local values = {}
    for _, name in ipairs(columns.problem) do
      values[name] = respelt(name, rawget(problem, name), op)
    end
    local found = configs_by_key[key_of(values, columns.problem, op)]
    for name, row in pairs(found and {} or grouped_digits) do
      if type(values[name]) == "number" then
        refuse_cell(row, name, spelling.NUMBER_ADVICE)
      end
    end
    return found
  end
  return { names = columns.config, look_up = look_up }
end

return csv
