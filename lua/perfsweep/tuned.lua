-- ps.tuned: the tables that `perfsweep tune` writes, and rocMLIR's tuning TSV, as a suite's configs.
local axis = require("perfsweep.axis")
local check = require("perfsweep.check")
local mistake = require("perfsweep.mistake")
local native = require("perfsweep.native")
local rocmlir_lines = require("perfsweep.shapes.rocmlir")
local tables = require("perfsweep.tables")

local tuned = {}

---@class perfsweep.TuningSource
---@field path string
---@field default? perfsweep.Value|perfsweep.Case
---@field place perfsweep.Place

---@alias perfsweep.Lookup fun(problem: perfsweep.Case): perfsweep.Case[]?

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
  local path, exists = native.resolve(tostring(file))
  if not exists then
    mistake.raise(
      place,
      "there is no file %s; paths start at the suite's folder, and perfsweep tune writes such tables",
      path
    )
  end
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

---@param names string[]
---@param values perfsweep.Case
---@return string
local function key_of(names, values)
  local parts = {}
  for index, name in ipairs(names) do
    parts[index] = values[name] == nil and "" or name .. "=" .. native.value_text(values[name])
  end
  return table.concat(parts, " ")
end

---A column is part of the problem if the suite's shapes or axes have its name.
---@param source perfsweep.TuningSource
---@param suite perfsweep.Suite
---@return string[] names Of the configs.
---@return perfsweep.Lookup
local function read_csv(source, suite)
  local rows = native.read_csv(source.path)
  local header, spelling, keys, names = {}, {}, {}, {}
  for name in pairs(suite.roles) do
    spelling[name:lower()] = name
  end
  for column, title in ipairs(table.remove(rows, 1) or {}) do
    local name = suite.roles[title] and title or title and (spelling[title:lower()] or title)
    local is_fixed = name
      and (" " .. native.fixed_columns .. " "):find(" " .. name:lower() .. " ", 1, true)
    header[column] = is_fixed and name:lower() or name
    if name and not is_fixed then
      table.insert(suite.roles[name] and suite.roles[name] ~= "configs" and keys or names, name)
    end
  end

  local records, has_own = {}, false
  for index, row in ipairs(rows) do
    if #row ~= #header then
      mistake.raise(
        source.place,
        "%s:%d has %d cells and its header %d; put quotes round a value with commas",
        source.path,
        row.line,
        #row,
        #header
      )
    end
    records[index] = {}
    for column, cell in ipairs(row) do
      if cell and header[column] then
        records[index][header[column]] = axis.from_text(cell)
      end
    end
    has_own = has_own or records[index].suite == suite.name
  end
  local index = {}
  for _, record in ipairs(records) do
    local key, config = key_of(keys, record), {}
    for _, name in ipairs(names) do
      config[name] = record[name]
    end
    if not has_own or record.suite == suite.name then
      index[key] = index[key] or {}
      table.insert(index[key], config)
    end
  end
  return names,
    function(problem)
      local own = {}
      for _, name in ipairs(keys) do
        own[name] = rawget(problem, name)
      end
      return index[key_of(keys, own)] or index[key_of(keys, problem)]
    end
end

---Rows are matched by chip and by what their problem means, not by their spelling. The last one wins.
---@param source perfsweep.TuningSource
---@param suite perfsweep.Suite
---@param name string
---@return string[] names
---@return perfsweep.Lookup
local function read_tsv(source, suite, name)
  if not suite.op then
    mistake.raise(
      source.place,
      "rocMLIR's tuning TSV is for suites with an op; add op = ps.op.gemm, say"
    )
  end
  local index, number = {}, 0
  for line in io.lines(source.path) do
    number = number + 1
    local fields = {}
    for field in (line:gsub("^\239\187\191", ""):gsub("\r$", "") .. "\t"):gmatch("([^\t]*)\t") do
      fields[#fields + 1] = field:match('^%s*"?(.-)"?%s*$')
    end
    if fields[1] ~= "" and fields[1]:lower() ~= "arch" and not fields[1]:find("^#") then
      local at = #fields == 3 and 2 or #fields >= 5 and fields[3]:find("^%d+$") and 4 or 3
      if not fields[at + 1] then
        mistake.raise(
          source.place,
          "%s:%d is not a row of arch, testVector and perfConfig with tabs between",
          source.path,
          number
        )
      end
      local chip = fields[1]:match("gfx%w+") or fields[1]:match("^[^:]*")
      local is_ours = chip == native.device.chip
        and rocmlir_lines.op_of(fields[at]) == suite.op.name
      for _, problem in
        ipairs(
          is_ours
              and rocmlir_lines.parse(fields[at], suite.op.name, source.path .. ":" .. number, true)
            or {}
        )
      do
        index[rocmlir_lines.format(
          suite.op.name,
          setmetatable(problem, { __index = suite.op.fields })
        ) or ""] =
          { { [name] = fields[at + 1] } }
      end
    end
  end
  return { name }, function(problem)
    return index[rocmlir_lines.format(suite.op.name, problem) or false]
  end
end

---@param source perfsweep.TuningSource
---@param suite perfsweep.Suite
---@param name string What a lone config is called.
---@return string[] names
---@return fun(problem: perfsweep.Case): perfsweep.Case[]
local function open(source, suite, name)
  local names, look_up = (source.path:lower():find("%.tsv$") and read_tsv or read_csv)(
    source,
    suite,
    name
  )
  local default = source.default
  return names,
    function(problem)
      local found = look_up(problem)
      if not found and default == nil then
        mistake.raise(
          source.place,
          '%s has no row for the problem %s on %s; tune it, or write ps.tuned(FILE, { default = "" })',
          source.path,
          key_of(tables.sorted_keys(problem), problem),
          native.device.chip
        )
      end
      return found
        or {
          type(default) == "table" and default or { [#names == 1 and names[1] or name] = default },
        }
    end
end

---@param source perfsweep.TuningSource
---@param suite perfsweep.Suite
---@return string[] names
---@return fun(problem: perfsweep.Case): perfsweep.Case[]
function tuned.configs_of(source, suite)
  return open(source, suite, "perfConfig")
end

---@param source perfsweep.TuningSource
---@param name string
---@param suite perfsweep.Suite
---@return fun(problem: perfsweep.Case): perfsweep.Value[]
function tuned.values_of(source, name, suite)
  local names, configs = open(source, suite, name)
  if not (" " .. table.concat(names, " ") .. " "):find(" " .. name .. " ", 1, true) then
    mistake.raise(
      source.place,
      "%s has no column '%s'; %s",
      source.path,
      name,
      native.suggest(name, names)
    )
  end
  return function(problem)
    local values = {}
    for index, config in ipairs(configs(problem)) do
      -- A spreadsheet saves "" as an empty cell.
      values[index] = config[name] == nil and "" or config[name]
    end
    return values
  end
end

return tuned
