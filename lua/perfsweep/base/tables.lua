-- What Lua's table library lacks.
local tables = {}

---@param a any
---@param b any
---@return boolean
local function by_text(a, b)
  return tostring(a) < tostring(b)
end

---@param map table<string, any>
---@return string[]
function tables.sorted_keys(map)
  local keys, order = {}, nil
  for key in pairs(map) do
    keys[#keys + 1] = key
    order = type(key) ~= "string" and by_text or order
  end
  table.sort(keys, order)
  return keys
end

---@param words string With spaces between.
---@return table<string, boolean>
function tables.set_of(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

---@generic T
---@param list T[]
---@param more T[]
---@return T[] list
function tables.extend(list, more)
  return table.move(more, 1, #more, #list + 1, list)
end

---For a function of one argument that sees the same few again and again. Nil is not remembered.
---@generic F: function
---@param compute F
---@return F
function tables.memoised(compute)
  local answers = {}
  return function(argument)
    local answer = answers[argument]
    if answer == nil then
      answer = compute(argument)
      answers[argument] = answer
    end
    return answer
  end
end

return tables
