-- A user's CSV file: its header, and its cells as values.
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")

local csv_file = {}

---@alias perfsweep.Row {line: integer, [integer]: string|false}

local MOST_TITLE_ROWS = 50

---@param row perfsweep.Row?
---@param width integer
---@return boolean
local function is_data(row, width)
  local filled, has_number = 0, false
  for _, cell in ipairs(row or {}) do
    filled = filled + (cell and cell ~= "" and 1 or 0)
    has_number = has_number or tonumber(cell or "") ~= nil
  end
  return has_number and filled >= width
end

---The header is the first row with the most cells that are names. Rows above it are a title, unless
---they are a table themselves.
---@param rows perfsweep.Row[]
---@return integer?
local function header_index(rows)
  local best, most = nil, 0
  for index = 1, math.min(#rows, MOST_TITLE_ROWS) do
    local names = 0
    for _, cell in ipairs(rows[index]) do
      names = names + (cell and cell:find("^[%a_][%w_.]*$") and 1 or 0)
    end
    if names > most then
      best, most = index, names
      if names > 1 and is_data(rows[index + 1], names) then
        break
      end
    end
  end
  return best
end

---@param path string
---@return perfsweep.Row? header Nil if no row has a name.
---@return perfsweep.Row[] rows Those below it.
function csv_file.read(path)
  local rows = native.read_csv(path)
  local index = header_index(rows)
  if not index then
    return nil, {}
  end
  local header, seen = rows[index], {}
  for column, title in ipairs(header) do
    if not title or title == "" then
      header[column] = false
    elseif seen[title] then
      mistake.raise({ file = path, line = header.line }, "two columns are '%s'; keep one", title)
    else
      seen[title] = true
    end
  end
  return header, table.move(rows, index + 1, #rows, 1, {})
end

---A cell as the value that a suite would have written.
---@type fun(text: string): perfsweep.Value
csv_file.value_of = tables.memoised(function(text)
  local number = text:find("^[-+]?%.?%d") and not text:find("[xX]") and tonumber(text)
  if number and (not text:find("^0%d") or text:find(".", 1, true)) then
    return math.tointeger(number) or number
  elseif text:lower() == "true" or text:lower() == "false" then
    return text:lower() == "true"
  end
  return text
end)

return csv_file
