-- How an op spells the values of its fields, which a user's file may spell otherwise.
local spelling = {}

local TRUTHS = { [true] = true, [false] = false, [1] = true, [0] = false }

---@type table<string, fun(text: string): string>
local LETTER_CASE = {
  dtype = string.lower,
  out_dtype = string.lower,
  direction = string.lower,
  layout = string.upper,
  filter_layout = string.upper,
  out_layout = string.upper,
}

spelling.NUMBER_ADVICE = "write a plain number, such as 1024"

---@param field string
---@param value perfsweep.Value
---@return perfsweep.Value? value Nil for an empty cell, which some programs save in quotes.
---@return string? advice If the field cannot have the value.
function spelling.of(field, value)
  if value == "" then
    return nil
  elseif LETTER_CASE[field] and not tostring(value):find("^[%w_]+$") then
    return nil, "write it with plain letters and digits only"
  elseif LETTER_CASE[field] then
    return LETTER_CASE[field](tostring(value))
  elseif field == "causal" then
    return TRUTHS[value], TRUTHS[value] == nil and "write true or false" or nil
  elseif type(value) ~= "number" then
    return nil, spelling.NUMBER_ADVICE
  end
  return value
end

return spelling
