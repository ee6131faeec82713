-- Lists of problems in users' files, for --shapes and ps.shapes. The contents say which format it is.
local blas = require("perfsweep.shapes.blas")
local check = require("perfsweep.base.check")
local csv_file = require("perfsweep.base.csv_file")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local rocmlir = require("perfsweep.shapes.rocmlir")
local tensile = require("perfsweep.shapes.tensile")
local text_file = require("perfsweep.base.text_file")

local shapes = {}

---Where a problem was read.
---@class perfsweep.Origin: perfsweep.Place
---@field is_row? boolean In a CSV row an absent field is unsaid. In a tool's format it follows the others.

---@alias perfsweep.AddProblem fun(problem: perfsweep.Case, origin: perfsweep.Origin|perfsweep.Place)

---@type table<table, perfsweep.Origin>
local origins = {}

---@param shape table
---@return perfsweep.Origin? origin Nil for a shape that the suite wrote.
function shapes.origin_of(shape)
  return origins[shape]
end

---@param place perfsweep.Place
---@param found string
---@param op string? The suite's.
local function need_op(place, found, op)
  if op and op ~= found then
    mistake.raise(place, "this is a problem of %s, and the suite's op is %s", found, op)
  end
end

---@param path string
---@param add perfsweep.AddProblem
local function read_csv(path, add)
  local header, rows = csv_file.read(path)
  for _, row in ipairs(rows) do
    ---@cast header -nil
    local problem, origin = {}, { file = path, line = row.line, is_row = true }
    for column, cell in ipairs(row) do
      if cell and cell ~= "" and not header[column] then
        mistake.raise(origin, "the cell '%s' has no column in the header", cell)
      elseif cell and header[column] then
        problem[header[column]] = csv_file.value_of(cell)
      end
    end
    add(problem, origin)
  end
end

---A log has other lines between its calls, and has the same few calls again and again.
---@param path string
---@param text string
---@param op string?
---@param add perfsweep.AddProblem
local function read_log(path, text, op, add)
  local seen = {}
  for number, line in text_file.lines(text) do
    if not seen[line] and blas.is_call(line) and not text_file.is_comment(line) then
      seen[line] = true
      local place = { file = path, line = number }
      need_op(place, "gemm", op)
      add(blas.parse(line, mistake.refuser(place)), place)
    end
  end
end

---@param path string
---@param text string
---@param op string?
---@param add perfsweep.AddProblem
local function read_config_lines(path, text, op, add)
  for number, line in text_file.lines(text) do
    if not text_file.is_comment(line) then
      local place, line_op = { file = path, line = number }, rocmlir.op_of(line)
      need_op(place, line_op, op)
      local problems, unmet = rocmlir.parse(line, line_op, mistake.refuser(place))
      if unmet then
        mistake.raise(
          place,
          "the op %s cannot honour '%s'; remove the line, or that from it",
          line_op,
          unmet
        )
      end
      for _, problem in ipairs(problems) do
        add(problem, place)
      end
    end
  end
end

---@param text string
---@return "tensile"|"log"|"config lines"|"csv"
local function format_of(text)
  if text:find("^BenchmarkProblems:") or text:find("\nBenchmarkProblems:", 1, true) then
    return "tensile"
  end
  local has_flags = false
  for _, line in text_file.lines(text) do
    if line:find("-", 1, true) and not text_file.is_comment(line) then
      if blas.is_call(line) then
        return "log"
      end
      has_flags = has_flags or (" " .. line):find("%s%-%a[%w_-]*[%s=]+%d") ~= nil
    end
  end
  return has_flags and "config lines" or "csv"
end

---@param path string
---@param op string? The suite's, which a file for another one does not suit.
---@return perfsweep.Shape[]
function shapes.read(path, op)
  local text, start, problems = text_file.read(path), { file = path, line = 1 }, {}
  local function add(problem, origin)
    problems[#problems + 1], origins[problem] = problem, origin
    native.note_progress()
  end
  local format = format_of(text)
  if format == "tensile" then
    need_op(start, "gemm", op)
    tensile.read(path, add)
  elseif format == "log" then
    read_log(path, text, op, add)
  elseif format == "config lines" then
    read_config_lines(path, text, op, add)
  else
    read_csv(path, add)
  end
  if #problems == 0 then
    mistake.raise(
      start,
      "it holds no problems; use rocMLIR config lines, Tensile YAML, a bench tool's log, or CSV with a header"
    )
  end
  return problems
end

---The problems in a file of rocMLIR config lines, Tensile YAML, a bench tool's log or plain CSV.
---@param file string
---@return perfsweep.Shape[]
function shapes.load(file)
  return shapes.read(check.file(tostring(file), mistake.here()), nil)
end

return shapes
