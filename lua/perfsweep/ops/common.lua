-- What the ops share: their types, their sizes and the error that their sums may have.
local arguments = require("perfsweep.kernel.arguments")
local check = require("perfsweep.base.check")
local hardware = require("perfsweep.device.hardware")
local mistake = require("perfsweep.base.mistake")

local common = {}

---What an op supplies for one problem. It also holds each buffer by name.
---@class perfsweep.Operands
---@field args perfsweep.Argument[]
---@field flops number
---@field bytes number
---@field dtype string
---@field tolerance perfsweep.Tolerance
---@field row_tolerance? {share: number, length: integer, stride: integer} See runner/model/tolerance.h.
---@field size table<string, any> Of conv and attention: the sizes, with shorthands and defaults resolved.
---@field [string] perfsweep.Buffer

---@class perfsweep.OpReference: perfsweep.Launch
---@field resource string A file that is compiled into the runner.
---@field defines string[]

---@class perfsweep.Op
---@field name string
---@field fields table<string, perfsweep.Value> Each field's default; false if it has none.
---@field implied fun(c: perfsweep.Case): perfsweep.Case The fields that follow others unless they are given.
---@field operands fun(c: perfsweep.Case, place: perfsweep.Place): perfsweep.Operands
---@field reference fun(c: perfsweep.Case, operands: perfsweep.Operands): perfsweep.OpReference

---For each `dtype`: the usual type of the result, and the relative error of one product.
---@type table<string, {out: perfsweep.Type, product: number}>
local DTYPES = {
  f64 = { out = "f64", product = 0 },
  f32 = { out = "f32", product = 0 },
  tf32 = { out = "f32", product = 2 ^ -10 },
  f16 = { out = "f16", product = 0 },
  bf16 = { out = "bf16", product = 0 },
  -- Its products are exact, but matrix units sum them in few bits.
  fp8 = { out = "f32", product = 2 ^ -9 },
  i8 = { out = "i32", product = 0 },
}

-- Well below what a tile of a few products adds to a sum.
local LOST_TILE = 0.25

---The relative error of one rounding to each type of result.
---@type table<string, number>
common.ROUNDOFF = { f64 = 2 ^ -53, f32 = 2 ^ -24, f16 = 2 ^ -11, bf16 = 2 ^ -8, i32 = 0 }

---@param dtype string
---@return string?
local function usual_output(dtype)
  return DTYPES[dtype] and DTYPES[dtype].out
end

---@param c perfsweep.Case
---@return string? type Of its result.
function common.output_of(c)
  return c.out_dtype or usual_output(c.dtype)
end

---@param dtype string
---@param out string?
---@return string? out_dtype Nil if `dtype` implies it, so that each problem has one name.
function common.unusual_output(dtype, out)
  return out ~= usual_output(dtype) and out or nil
end

---@param dtype string
---@return perfsweep.Type type In which products of it are summed.
function common.sum_type(dtype)
  return dtype == "i8" and "i32" or dtype == "f64" and "f64" or "f32"
end

---How a problem's operands and its result are stored. fp8 is the kind that the device has.
---@param c perfsweep.Case
---@param place perfsweep.Place
---@return perfsweep.Type stored
---@return perfsweep.Type out
function common.types(c, place)
  if not DTYPES[c.dtype] then
    mistake.unknown(mistake.at(place, "dtype"), "dtype", c.dtype, DTYPES)
  end
  local out = rawget(c, "out_dtype") or DTYPES[c.dtype].out
  if not common.ROUNDOFF[out] then
    mistake.unknown(mistake.at(place, "out_dtype"), "out_dtype", out, common.ROUNDOFF)
  end
  local is_fnuz = c.dtype == "fp8" and hardware.has("fp8_fnuz")
  return is_fnuz and "fp8_fnuz" or c.dtype == "tf32" and "f32" or c.dtype, out
end

---@param value any
---@param name string
---@param least integer
---@param place perfsweep.Place
---@return integer
function common.size(value, name, least, place)
  if math.type(value) == "integer" and value >= least and value < 1 << 31 then
    return value
  end
  return check.integer(
    mistake.at(place, name),
    ("the op's '%s'"):format(name),
    value,
    least,
    (1 << 31) - 1
  )
end

---In floats, so that a huge shape is refused and does not wrap round.
---@param ... integer
---@return integer
function common.count(...)
  local product = 1.0
  for _, factor in ipairs({ ... }) do
    product = product * factor
  end
  return product --[[@as integer]]
end

---@param buffers perfsweep.Buffer[]
---@return number
function common.bytes(buffers)
  local total = 0
  for _, buffer in ipairs(buffers) do
    total = total
      + buffer.count * arguments.TYPE_BYTES[buffer.type] * (buffer.role == "inout" and 2 or 1)
  end
  return total
end

---For sums of `terms` products of numbers below 1. Such a sum has that many roundings on a total of
---about sqrt(terms), which add up at random. A lost term still shows with tens of thousands of them.
---@param dtype string
---@param out string
---@param terms number
---@return {rel: number, abs: number}
function common.sum_tolerance(dtype, out, terms)
  local summing = common.ROUNDOFF[common.sum_type(dtype)]
  local product = DTYPES[dtype].product
  -- The wide margin is for matrix units, which cut their sums short. It narrows for sums so long
  -- that it would hide a lost tile.
  local roundings = math.min(8 * terms * summing, math.max(2 * terms * summing, LOST_TILE))
  return {
    rel = 4 * common.ROUNDOFF[out] + 2 * product,
    abs = roundings + 1.5 * math.sqrt(terms) * product,
  }
end

---@param name string
---@param buffer perfsweep.Buffer
---@return string
function common.type_define(name, buffer)
  return ("%s PS_%s"):format(name, buffer.type:upper())
end

---@param list perfsweep.Argument[]
---@param make fun(value: integer): perfsweep.Scalar
---@param values integer[]
---@return perfsweep.Argument[] list
function common.append(list, make, values)
  for _, value in ipairs(values) do
    list[#list + 1] = make(value)
  end
  return list
end

return common
