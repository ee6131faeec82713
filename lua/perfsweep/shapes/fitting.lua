-- Rewrites a file's problem as the suite would have written it, so that both name the same cases: in
-- its spelling, and with no value that it leaves to the op's default.
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local spelling = require("perfsweep.ops.spelling")
local tables = require("perfsweep.base.tables")

local fitting = {}

---How a suite writes its problems.
---@class perfsweep.Style
---@field op? perfsweep.Op
---@field axes table<string, any>
---@field names table<string, string> Each name that it knows, by itself and in lower case.
---@field known string[]
---@field written table<string, boolean> The names that it writes even where they have the default.
---@field numeric table<string, boolean>
---@field takes_any_name boolean
---@field identity string Equal for styles of one suite that fit problems alike.

local USUALLY_WRITTEN = "dtype layout direction"

---@param suite perfsweep.Suite
---@param own perfsweep.Shape[] The suite's shapes that are not from a file.
---@return perfsweep.Style
function fitting.style_of(suite, own)
  local axes, counts, numeric = suite.axes or {}, {}, {}
  local written = tables.set_of(#own == 0 and USUALLY_WRITTEN or "")
  for name in pairs(suite.op and suite.op.fields or {}) do
    counts[name] = 0
  end
  for _, shape in ipairs(own) do
    for name, value in pairs(shape) do
      counts[name] = (counts[name] or 0) + 1
      written[name] = counts[name] == #own or nil
      numeric[name] = numeric[name] ~= false and type(value) == "number"
    end
  end
  for name in pairs(axes) do
    counts[name], written[name] = 0, true
  end
  local known, names, parts = tables.sorted_keys(counts), {}, { #own == 0 and "none" or "some" }
  for _, name in ipairs(known) do
    local lower = tostring(name):lower()
    names[lower], names[name] = counts[lower] and lower or name, name
    parts[#parts + 1] = ("%s %s %s"):format(name, written[name], numeric[name])
  end
  return {
    op = suite.op,
    axes = axes,
    names = names,
    known = known,
    written = written,
    numeric = numeric,
    takes_any_name = not suite.op and #own == 0,
    identity = table.concat(parts, " "),
  }
end

---A tool's line that leaves out `seq_k` still says what it is, so an axis of that name is not swept.
---@param fitted perfsweep.Case
---@param style perfsweep.Style
local function pin_implied_axes(fitted, style)
  local implied = style.op.implied(setmetatable(fitted, { __index = style.op.fields }))
  setmetatable(fitted, nil)
  for name, value in pairs(implied) do
    if style.axes[name] ~= nil then
      fitted[name] = value
    end
  end
end

---@param problem perfsweep.Case
---@param origin perfsweep.Origin
---@param style perfsweep.Style
---@return perfsweep.Shape
function fitting.fit(problem, origin, style)
  local fitted, defaults = {}, style.op and style.op.fields or {}
  for title, given in pairs(problem) do
    local name = style.names[title]
      or style.names[title:lower()]
      or (style.takes_any_name and title)
    if not name then
      mistake.raise(
        origin,
        "the suite cannot honour '%s'; %s",
        title,
        native.suggest(title, style.known)
      )
    elseif name ~= title and problem[name] ~= nil then
      mistake.raise(origin, "the columns '%s' and '%s' are the same; keep one", name, title)
    end
    local value, advice = given, nil
    -- The suite may have put a list or a function into a problem that ps.shapes gave it.
    if defaults[name] ~= nil and type(given) ~= "table" and type(given) ~= "function" then
      value, advice = spelling.of(name, given)
    elseif style.numeric[name] and type(given) == "string" then
      advice = spelling.NUMBER_ADVICE
    end
    if advice then
      mistake.raise(origin, "%s is '%s'; %s", title, given, advice)
    elseif value ~= defaults[name] or style.written[name] then
      fitted[name] = value
    end
  end
  if style.op and not origin.is_row then
    pin_implied_axes(fitted, style)
  end
  return fitted
end

return fitting
