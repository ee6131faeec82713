-- The part of an output that a kernel must leave alone, as the runner takes it.
local check = require("perfsweep.base.check")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")

local unwritten = {}

---`times` runs of elements. Each starts `step` after the one before, and is `growth` longer.
---@class perfsweep.Stripes
---@field first integer
---@field length integer
---@field times integer
---@field step integer
---@field growth integer

-- Each costs a launch in every check.
local MOST_STRIPES = 10000

---@param stripes perfsweep.Stripes?
---@param first integer
---@param length integer
---@return boolean has_joined
local function join(stripes, first, length)
  if not stripes then
    return false
  elseif stripes.times == 1 then
    stripes.step, stripes.growth = first - stripes.first, length - stripes.length
  end
  local follows = first == stripes.first + stripes.times * stripes.step
    and length == stripes.length + stripes.times * stripes.growth
  stripes.times = stripes.times + (follows and 1 or 0)
  return follows
end

---@param columns_of fun(row: integer): integer?, integer? ... The first and the last of each part.
---@param width integer
---@param count integer
---@param place perfsweep.Place
---@return perfsweep.Stripes[]? stripes Nil if every element is written.
function unwritten.stripes(columns_of, width, count, place)
  local all, latest = {}, {}
  place = mistake.within(columns_of, place)
  for row = 0, (count - 1) // width do
    native.note_progress()
    local columns, free = { columns_of(row) }, 0
    for part = 1, columns[1] and #columns or 0, 2 do
      local what = ("a column that 'unwritten' returns for row %d"):format(row)
      local first = check.integer(place, what, columns[part], free, width)
      local last = check.integer(place, what, columns[part + 1], first - 1, width - 1)
      local start = row * width + first
      local length = math.min(last - first + 1, count - start)
      free = last + 1
      if length > 0 and not join(latest[part], start, length) then
        latest[part] = { first = start, length = length, times = 1, step = 0, growth = 0 }
        all[#all + 1] = latest[part]
      end
    end
    if #all > MOST_STRIPES then
      mistake.raise(
        place,
        "'unwritten' has more than %d irregular parts; give the output { fill = 0 } in its place",
        MOST_STRIPES
      )
    end
  end
  return all[1] and all or nil
end

return unwritten
