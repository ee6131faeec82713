-- The CSV that a tool prints amid its other output.
local printed_table = {}

---The columns of the last row that follows a header with `column`, by name.
---@param output string
---@param column string
---@return table<string, string>?
function printed_table.last_row(output, column)
  local header, row = nil, nil
  for line in output:gmatch("[^\r\n]+") do
    local cells = {}
    for cell in (line:gsub("^%[%d+%]:", ""):gsub('"[^"]*"', '""') .. ","):gmatch("%s*([^,]-)%s*,") do
      cells[#cells + 1] = cell
    end
    if ("," .. table.concat(cells, ",") .. ","):find("," .. column .. ",", 1, true) then
      header = cells
    elseif header and #cells == #header then
      row = {}
      -- Old versions have two columns named `us`. The first is the GPU's.
      for index = #header, 1, -1 do
        row[header[index]] = cells[index]
      end
    end
  end
  return row
end

return printed_table
