-- Lists of problems in users' files, for --shapes and ps.shapes. The contents say which format it is.
local axis = require("perfsweep.axis")
local blas = require("perfsweep.shapes.blas")
local mistake = require("perfsweep.mistake")
local native = require("perfsweep.native")
local rocmlir = require("perfsweep.shapes.rocmlir")
local tables = require("perfsweep.tables")
local tensile = require("perfsweep.shapes.tensile")

local shapes = {}

---@type table<table, string>
local origins = setmetatable({}, { __mode = "k" })

---@param shape table
---@return string? origin The file that it was read from.
function shapes.origin_of(shape)
  return origins[shape]
end

---@param path string
---@return fun(line: integer): fun(why: string)
local function refuser(path)
  return function(line)
    return function(why)
      error(("%s:%d: %s"):format(path, line, why), 0)
    end
  end
end

---The header is the first row that is as wide as the last. Rows above it are a title.
---@param path string
---@param refuse_at fun(line: integer): fun(why: string)
---@return perfsweep.Case[]
local function read_table(path, refuse_at)
  local rows, problems, header = native.read_csv(path), {}, nil
  local function filled(row)
    local count = 0
    for _, cell in ipairs(row) do
      count = count + (cell and 1 or 0)
    end
    return count
  end
  for _, row in ipairs(rows) do
    if header then
      local problem = {}
      for column, cell in ipairs(row) do
        if cell and not header[column] then
          refuse_at(row.line)(("the cell '%s' has no column in the header"):format(cell))
        elseif cell then
          problem[header[column]] = axis.from_text(cell)
        end
      end
      problems[#problems + 1], origins[problem] = problem, ("%s:%d"):format(path, row.line)
    elseif
      filled(row) >= math.min(2, filled(rows[#rows]))
      and (filled(row) > 1 or not row[1] or row[1]:find("^[%a_][%w_]*$"))
    then
      header = row
    end
  end
  return problems
end

---@param text string
---@param each fun(line: string, number: integer)
local function for_each_line(text, each)
  local number = 0
  for line in (text .. "\n"):gmatch("([^\n]*)\n") do
    number = number + 1
    if not line:find("^%s*$") and not line:find("^%s*#") then
      each(line, number)
    end
  end
end

---@param path string
---@param op string? The suite's, which a file for another one does not suit.
---@return perfsweep.Case[]
local function problems_in(path, op)
  local text, refuse_at, problems = native.read_text(path):gsub("\r\n?", "\n"), refuser(path), {}
  local has_calls, has_flags = false, false
  local function need_op(wanted, line)
    if op and op ~= wanted then
      refuse_at(line)(("this is a problem of %s, and the suite's op is %s"):format(wanted, op))
    end
  end
  for_each_line(text, function(line)
    has_calls = has_calls or blas.is_call(line)
    has_flags = has_flags or (" " .. line):find("%s%-%a[%w_-]*[%s=]+%d") ~= nil
  end)
  if ("\n" .. text):find("\nBenchmarkProblems:") then
    need_op("gemm", 1)
    return tensile.problems(native.read_yaml(path), refuse_at)
  elseif not has_calls and not has_flags then
    return read_table(path, refuse_at)
  end
  -- A log has other lines between its calls. A config file has none.
  for_each_line(text, function(line, number)
    if has_calls and blas.is_call(line) then
      need_op("gemm", number)
      problems[#problems + 1] = blas.parse(line, refuse_at(number))
    elseif not has_calls then
      need_op(rocmlir.op_of(line), number)
      local found = rocmlir.parse(line, rocmlir.op_of(line), ("%s:%d"):format(path, number))
      tables.extend(problems, found)
    end
  end)
  return problems
end

---@param path string
---@param op string?
---@return perfsweep.Shape[]
function shapes.read(path, op)
  local problems = problems_in(path, op)
  if #problems == 0 then
    refuser(path)(1)(
      "it holds no problems; use rocMLIR config lines, Tensile YAML, a bench tool's log, or CSV with a header"
    )
  end
  for _, problem in ipairs(problems) do
    origins[problem] = origins[problem] or path
  end
  return problems
end

---The problems in a file of rocMLIR config lines, Tensile YAML, a bench tool's log or plain CSV.
---@param file string
---@return perfsweep.Shape[]
function shapes.load(file)
  local path, exists = native.resolve(tostring(file))
  if not exists then
    mistake.raise(mistake.here(), "there is no file %s; paths start at the suite's folder", path)
  end
  return shapes.read(path, nil)
end

local ALWAYS_NAMED = { dtype = true, layout = true, direction = true }

---A file's problem as the suite would have written it, so that both name the same cases: in its
---spelling, and with no value that it leaves to the op's default.
---@param problem perfsweep.Case
---@param suite perfsweep.Suite
---@param own perfsweep.Shape[] The suite's shapes that are not from a file.
---@return perfsweep.Shape
function shapes.fit(problem, suite, own)
  local known, spelling, fitted, defaults = {}, {}, {}, suite.op and suite.op.fields or {}
  for _, names in ipairs({ defaults, suite.axes or {}, table.unpack(own, 1, math.min(#own, 100)) }) do
    for name in pairs(names) do
      known[name], spelling[tostring(name):lower()] = true, name
    end
  end
  for title, value in pairs(problem) do
    local name = known[title] and title
      or spelling[title:lower()]
      or (not suite.op and #own == 0 and title)
    if not name then
      error(
        ("%s: the suite cannot honour '%s'; %s"):format(
          origins[problem],
          title,
          native.suggest(title, tables.sorted_keys(known))
        ),
        0
      )
    elseif type(value) == "string" and suite.op and name:find("layout$") then
      value = value:upper()
    elseif
      type(value) == "string"
      and suite.op
      and (name:find("dtype$") or name == "direction")
    then
      value = value:lower()
    elseif
      type(value) == "string"
      and (defaults[name] ~= nil or type(own[1] and own[1][name]) == "number")
    then
      error(
        ("%s: %s is '%s'; write a plain number, such as 1024"):format(
          origins[problem],
          title,
          value
        ),
        0
      )
    end
    local is_named = (suite.axes or {})[name] ~= nil or (#own == 0 and ALWAYS_NAMED[name])
    local is_everywhere = #own > 0
    for _, shape in ipairs(own) do
      is_everywhere = is_everywhere and shape[name] ~= nil
    end
    if value ~= defaults[name] or is_named or is_everywhere then
      fitted[name] = value
    end
  end
  origins[fitted] = origins[problem]
  return fitted
end

return shapes
