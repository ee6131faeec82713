-- rocMLIR's tuning database. Its columns differ between versions, and one file may mix them.
local hardware = require("perfsweep.device.hardware")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local rocmlir_lines = require("perfsweep.shapes.rocmlir")
local tables = require("perfsweep.base.tables")
local text_file = require("perfsweep.base.text_file")

local tsv = {}

local NOT_A_ROW = "this is not a row of arch, testVector and perfConfig with tabs between"

---@class perfsweep.TsvHeader
---@field width integer
---@field arch? integer
---@field testvector? integer
---@field perfconfig? integer

---@param line string
---@return string[] cells Without the spaces and the quotes that a spreadsheet puts round them.
local function cells_of(line)
  local cells = {}
  for cell in (line .. "\t"):gmatch("([^\t]*)\t") do
    local is_wrapped = cell:find('^[ "]') or cell:find('^[ "]', -1)
    cells[#cells + 1] = is_wrapped and (cell:match('^[ "]*(.*[^ "])') or "") or cell
  end
  return cells
end

---@param cells string[]
---@return perfsweep.TsvHeader? header Nil if the line is none.
local function header_of(cells)
  local header = { width = #cells }
  for column, cell in ipairs(cells) do
    local title = cell:lower():gsub("%b()", ""):gsub("%A", "")
    if title == "arch" or title == "testvector" or title == "perfconfig" then
      header[title] = column
    end
  end
  return header.arch and header or nil
end

---@param cell string
---@return boolean
local function is_test_vector(cell)
  return (cell:find("^%-%-?%a") or cell:find(" %-%-?%a")) ~= nil
end

---A row that its header does not describe starts with the arch, and has the config after the vector.
---@param cells string[]
---@param header perfsweep.TsvHeader?
---@return string? arch
---@return string? test_vector
---@return string? config
local function parts_of(cells, header)
  if
    header
    and header.perfconfig
    and header.width == #cells
    and is_test_vector(cells[header.testvector] or "")
  then
    return cells[header.arch], cells[header.testvector], cells[header.perfconfig]
  end
  local arch
  for column, cell in ipairs(cells) do
    if is_test_vector(cell) then
      -- A stray tab may part the config from its vector, but a speed may follow an empty config.
      local beyond = cells[column + 2] or ""
      local is_stray = cells[column + 1] == "" and beyond:find(",", 1, true)
      return arch,
        cell,
        is_stray and not tonumber((beyond:gsub(",", "."))) and beyond or cells[column + 1]
    end
    arch = arch or (cell ~= "" and cell or nil)
  end
end

---@type fun(arch: string): string
local chip_of = tables.memoised(function(arch)
  return arch:lower():match("gfx%w+") or hardware.chip_of(arch:lower())
end)

---Rows are matched by chip and by what their problem means, not by their spelling. The last one wins.
---@param path string
---@param op perfsweep.Op
---@param name string What the suite calls the config.
---@return perfsweep.TuningTable
function tsv.read(path, op, name)
  local place, with_defaults = { file = path, line = 1 }, { __index = op.fields }
  local refuse, chip = mistake.refuser(place), chip_of(native.device.chip)
  local config_by_meaning, header, has_started = {}, nil, false
  for number, line in text_file.lines(text_file.read(path)) do
    place.line = number
    local cells, is_comment = cells_of(line), line:find('^%s*"?#') ~= nil
    local arch, vector, config = parts_of(cells, header)
    if vector and not is_comment then
      if (arch or "") == "" or not config then
        refuse(NOT_A_ROW)
      end
      ---@cast arch -nil
      has_started = true
      -- A database also has rows for other ops, and for what this one cannot do.
      if chip_of(arch) == chip and rocmlir_lines.op_of(vector) == op.name then
        for _, problem in ipairs((rocmlir_lines.parse(vector, op.name, refuse))) do
          local meaning = rocmlir_lines.meaning(op.name, setmetatable(problem, with_defaults))
          config_by_meaning[meaning or ""] = config
        end
      end
    elseif header_of(cells) then
      header, has_started = header_of(cells), true
    elseif has_started and not is_comment and cells[1] ~= "" then
      -- A title above the rows, or a total under one column, does no harm.
      refuse(NOT_A_ROW)
    end
  end
  if not has_started then
    place.line = 1
    refuse("it has no rows of arch, testVector and perfConfig with tabs between")
  end
  return {
    names = { name },
    look_up = function(problem)
      local config = config_by_meaning[rocmlir_lines.meaning(op.name, problem)]
      return config and { { [name] = config } }
    end,
  }
end

return tsv
