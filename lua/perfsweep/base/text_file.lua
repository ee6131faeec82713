-- A user's file of lines.
local native = require("perfsweep.native")

local text_file = {}

---@param path string
---@return string text With plain line ends, and plain spaces for those pasted from a web page.
function text_file.read(path)
  local text = native.read_text(path)
  -- A plain search is far cheaper than a substitution that finds nothing.
  text = text:find("\r", 1, true) and text:gsub("\r\n?", "\n") or text
  return text:find("\u{A0}", 1, true) and text:gsub("\u{A0}", " ") or text
end

---@param text string
---@return fun(): integer?, string iterator Over the lines that are not blank, with their numbers.
function text_file.lines(text)
  local start, number = 1, 0
  return function()
    while start <= #text do
      local stop = text:find("\n", start, true) or #text + 1
      local line = text:sub(start, stop - 1)
      start, number = stop + 1, number + 1
      native.note_progress()
      if line:find("%S") then
        return number, line
      end
    end
    return nil, ""
  end
end

---@param line string
---@return boolean
function text_file.is_comment(line)
  return line:find("^%s*#") ~= nil
end

return text_file
