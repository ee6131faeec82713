-- Two-dimensional convolution of n images of c x h x w with k filters of y x x, in g groups.
local arguments = require("perfsweep.kernel.arguments")
local common = require("perfsweep.ops.common")
local conv_layout = require("perfsweep.ops.conv_layout")
local mistake = require("perfsweep.base.mistake")

-- The numbers are those of kernels/conv_reference.c.
local DIRECTIONS = {
  fwd = { number = 0, writes = "output" },
  bwd = { number = 1, writes = "input" },
  wrw = { number = 2, writes = "filter" },
}
local TENSORS = { "filter", "input", "output" }
local LEAST_PER_AXIS = { pad = 0, stride = 1, dilation = 1 }

---@param c perfsweep.Case
---@return perfsweep.Case
local function implied(c)
  local resolved =
    { filter_layout = c.filter_layout or c.layout, out_layout = c.out_layout or c.layout }
  for name in pairs(LEAST_PER_AXIS) do
    resolved[name .. "_h"] = c[name .. "_h"] or c[name]
    resolved[name .. "_w"] = c[name .. "_w"] or c[name]
  end
  return resolved
end

---Every size of a problem, with the shorthands resolved.
---@param c perfsweep.Case
---@param place perfsweep.Place
---@return table<string, any>
local function geometry(c, place)
  local size, resolved = {}, implied(c)
  for _, name in ipairs({ "n", "c", "h", "w", "k", "y", "x", "g" }) do
    size[name] = common.size(c[name], name, 1, place)
  end
  for name, least in pairs(LEAST_PER_AXIS) do
    size[name .. "_h"] = common.size(resolved[name .. "_h"], name, least, place)
    size[name .. "_w"] = common.size(resolved[name .. "_w"], name, least, place)
  end
  size.out_h = (size.h + 2 * size.pad_h - (size.y - 1) * size.dilation_h - 1) // size.stride_h
    + 1
  size.out_w = (size.w + 2 * size.pad_w - (size.x - 1) * size.dilation_w - 1) // size.stride_w
    + 1
  if size.c % size.g ~= 0 or size.k % size.g ~= 0 then
    mistake.raise(
      place,
      "%d groups do not divide c = %d and k = %d; change g",
      size.g,
      size.c,
      size.k
    )
  elseif size.out_h < 1 or size.out_w < 1 then
    mistake.raise(
      place,
      "the filter is larger than the padded image, which leaves no output; add padding"
    )
  end
  local layouts =
    { filter = resolved.filter_layout, input = c.layout, output = resolved.out_layout }
  size.layouts = {}
  for _, tensor in ipairs(TENSORS) do
    size.layouts[tensor] = conv_layout.letters(layouts[tensor], tensor)
      or mistake.raise(
        mistake.at(place, "layout"),
        "the %s's layout is %s; use an order of N, C, H and W, such as NHWC",
        tensor,
        mistake.show(layouts[tensor])
      )
  end
  size.extents = {
    filter = { N = size.k // size.g, G = size.g, C = size.c // size.g, H = size.y, W = size.x },
    input = { N = size.n, G = size.g, C = size.c // size.g, H = size.h, W = size.w },
    output = { N = size.n, G = size.g, C = size.k // size.g, H = size.out_h, W = size.out_w },
  }
  return size
end

---@type perfsweep.Op
local conv = {
  name = "conv",
  fields = {
    n = false,
    c = false,
    h = false,
    w = false,
    k = false,
    y = false,
    x = false,
    g = 1,
    pad = 0,
    pad_h = false,
    pad_w = false,
    stride = 1,
    stride_h = false,
    stride_w = false,
    dilation = 1,
    dilation_h = false,
    dilation_w = false,
    direction = "fwd",
    dtype = "f32",
    out_dtype = false,
    layout = "NCHW",
    filter_layout = false,
    out_layout = false,
  },

  implied = implied,

  operands = function(c, place)
    local size, direction = geometry(c, place), DIRECTIONS[c.direction]
    local stored, out = common.types(c, place)
    if not direction then
      mistake.unknown(mistake.at(place, "direction"), "direction", c.direction, DIRECTIONS)
    end
    local operands = { args = {}, size = size, dtype = c.dtype }
    for index, tensor in ipairs(TENSORS) do
      local extents = size.extents[tensor]
      local count = common.count(extents.N, extents.G, extents.C, extents.H, extents.W)
      operands[tensor] = tensor == direction.writes and arguments.output(out, count)
        or arguments.input(stored, count)
      operands.args[index] = operands[tensor]
    end
    operands.bytes = common.bytes(operands.args)
    operands.flops = 2
      * common.count(size.n, size.c // size.g, size.k, size.out_h, size.out_w, size.y, size.x)
    local terms = {
      fwd = size.c // size.g * size.y * size.x,
      bwd = size.k // size.g * size.y * size.x,
      wrw = size.n * size.out_h * size.out_w,
    }
    operands.tolerance = common.sum_tolerance(c.dtype, out, terms[c.direction])
    return operands
  end,

  reference = function(c, operands)
    local size, written = operands.size, DIRECTIONS[c.direction].writes
    local args = common.append(
      { operands.filter, operands.input, operands.output },
      arguments.i32,
      {
        size.n,
        size.g,
        size.c // size.g,
        size.k // size.g,
        size.h,
        size.w,
        size.y,
        size.x,
        size.out_h,
        size.out_w,
        size.pad_h,
        size.pad_w,
        size.stride_h,
        size.stride_w,
        size.dilation_h,
        size.dilation_w,
      }
    )
    for _, tensor in ipairs(TENSORS) do
      common.append(
        args,
        arguments.u64,
        conv_layout.strides(size.layouts[tensor], size.extents[tensor])
      )
    end
    return {
      resource = "kernels/conv_reference.c",
      defines = {
        common.type_define("IN_TYPE", written == "filter" and operands.input or operands.filter),
        common.type_define("OUT_TYPE", operands[written]),
        "DIRECTION " .. DIRECTIONS[c.direction].number,
      },
      entry = "conv_reference",
      args = args,
      grid = math.min(operands[written].count // 128 + 1, 1 << 20),
      block = 128,
    }
  end,
}

return conv
