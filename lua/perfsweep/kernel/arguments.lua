-- A kernel's arguments: buffers, which the runner allocates and fills, and scalars.
local check = require("perfsweep.base.check")
local mistake = require("perfsweep.base.mistake")
local unwritten = require("perfsweep.kernel.unwritten")

local arguments = {}

---@alias perfsweep.Type "f64"|"f32"|"f16"|"bf16"|"fp8"|"fp8_fnuz"|"i64"|"u64"|"i32"|"u32"|"i16"|"u16"|"i8"|"u8"

---@class perfsweep.Buffer
---@field role "input"|"output"|"inout"|"workspace"
---@field type perfsweep.Type
---@field count integer
---@field min? number
---@field max? number
---@field fill? number
---@field unwritten? perfsweep.Stripes[]

---@class perfsweep.BufferOptions
---@field min? number
---@field max? number
---@field fill? number
---@field width? integer The elements in a row, for `unwritten`. All of them if absent.
---@field unwritten? fun(row: integer): integer?, integer? The first and the last column to leave alone.

---@class perfsweep.Scalar
---@field type perfsweep.Type
---@field value number

---@alias perfsweep.Argument perfsweep.Buffer|perfsweep.Scalar

---@type table<string, integer>
arguments.TYPE_BYTES = {
  f64 = 8,
  f32 = 4,
  f16 = 2,
  bf16 = 2,
  fp8 = 1,
  fp8_fnuz = 1,
  i64 = 8,
  u64 = 8,
  i32 = 4,
  u32 = 4,
  i16 = 2,
  u16 = 2,
  i8 = 1,
  u8 = 1,
}

local BUFFER, SCALAR = {}, {}
local RANDOM_OPTIONS = { min = "!number", max = "!number" }
local FILL_OPTIONS = { fill = "number" }
local OUTPUT_OPTIONS = { fill = "number", width = "number", unwritten = "function" }

---@param value any
---@return boolean
function arguments.is_buffer(value)
  return getmetatable(value) == BUFFER
end

---@param value any
---@return boolean
function arguments.is_scalar(value)
  return getmetatable(value) == SCALAR
end

---@param count integer
---@param options perfsweep.BufferOptions
---@return perfsweep.Stripes[]?
local function unwritten_part(count, options)
  if not options.unwritten and not options.width then
    return nil
  end
  local place = mistake.here()
  if not options.unwritten then
    mistake.raise(place, "'width' is the length of a row for 'unwritten'; add that, or remove it")
  elseif options.fill then
    mistake.raise(place, "an output has either 'fill' or 'unwritten'; remove one")
  end
  local width = check.integer(place, "'width'", options.width or count, 1, count)
  return unwritten.stripes(options.unwritten, width, count, place)
end

---@param role string
---@param schema table<string, string>
---@return fun(type: perfsweep.Type, count: integer, options?: perfsweep.BufferOptions): perfsweep.Buffer
local function buffer_maker(role, schema)
  local size = ("the element count of ps.%s(type, count)"):format(role)
  return function(type, count, options)
    if not arguments.TYPE_BYTES[type] then
      mistake.unknown(mistake.here(), "type", type, arguments.TYPE_BYTES)
    end
    if math.type(count) ~= "integer" or count < 1 or count > 1 << 48 then
      count = check.integer(mistake.here(), size, count, 1, 1 << 48)
    end
    local buffer = { role = role, type = type, count = count }
    if options ~= nil then
      check.options(mistake.here(), "the last argument of ps." .. role, options, schema)
      buffer.min, buffer.max, buffer.fill = options.min, options.max, options.fill
      if
        buffer.min and not (buffer.max - buffer.min >= 0 and buffer.max - buffer.min < math.huge)
      then
        mistake.raise(mistake.here(), "min and max must be finite, and min no more than max")
      end
      buffer.unwritten = unwritten_part(count, options)
    end
    return setmetatable(buffer, BUFFER)
  end
end

arguments.input = buffer_maker("input", RANDOM_OPTIONS)
arguments.inout = buffer_maker("inout", RANDOM_OPTIONS)
arguments.output = buffer_maker("output", OUTPUT_OPTIONS)
arguments.workspace = buffer_maker("workspace", FILL_OPTIONS)

---@param name perfsweep.Type
---@param least integer
---@param most integer
---@return fun(value: integer): perfsweep.Scalar
local function integer_maker(name, least, most)
  return function(value)
    if math.type(value) ~= "integer" or value < least or value > most then
      value = check.integer(mistake.here(), "the value of ps." .. name, value, least, most)
    end
    return setmetatable({ type = name, value = value }, SCALAR)
  end
end

---@param name perfsweep.Type
---@return fun(value: number): perfsweep.Scalar
local function float_maker(name)
  return function(value)
    if type(value) ~= "number" then
      mistake.raise(mistake.here(), "ps.%s takes a number, not %s", name, mistake.show(value))
    end
    return setmetatable({ type = name, value = value + 0.0 }, SCALAR)
  end
end

arguments.i32 = integer_maker("i32", -(1 << 31), (1 << 31) - 1)
arguments.u32 = integer_maker("u32", 0, (1 << 32) - 1)
arguments.i64 = integer_maker("i64", math.mininteger, math.maxinteger)
-- Lua writes the upper half of u64 as negative numbers.
arguments.u64 = integer_maker("u64", math.mininteger, math.maxinteger)
arguments.f32 = float_maker("f32")
arguments.f64 = float_maker("f64")

return arguments
