-- Forward convolution in NHWC, tunable by how many pixels and filters a thread takes.
local ps = require("perfsweep")

local DTYPES = { f32 = true, f16 = true, bf16 = true }
local DEFINED_SIZES =
  "n c h w k y x out_h out_w pad_h pad_w stride_h stride_w dilation_h dilation_w"
local n = ps.device.gpu and 16 or 1
local side = ps.device.gpu and 56 or 14

return ps.suite({
  name = "conv",
  op = ps.op.conv,
  backend = ps.backend.source({ file = "kernels/conv.c", entry = "conv" }),
  shapes = {
    quick = { { n = n, c = 64, h = side, w = side, k = 64, y = 3, x = 3, pad = 1 } },
    full = {
      { n = n, c = 64, h = side, w = side, k = 64, y = 3, x = 3, pad = 1 },
      { n = n, c = 256, h = side, w = side, k = 64, y = 1, x = 1 },
      { n = n, c = 3, h = 4 * side, w = 4 * side, k = 30, y = 7, x = 7, pad = 3, stride = 2 },
      { n = n, c = 64, h = side, w = side, k = 96, y = 3, x = 3, pad = 2, dilation = 2, g = 4 },
    },
  },
  axes = { dtype = { "f32", "f16" }, layout = "NHWC" },
  configs = {
    pixels = { quick = 2, full = { 2, 4 }, exhaustive = { 1, 2, 4, 8 } },
    filters = { 2, 4, exhaustive = { 1, 2, 4, 8 } },
  },

  skip = function(c)
    if c.direction ~= "fwd" or c.layout ~= "NHWC" or c.filter_layout or c.out_layout then
      return "this kernel goes forward, in NHWC"
    elseif not DTYPES[c.dtype] or c.out_dtype then
      return "this kernel has f32, f16 and bf16"
    end
  end,

  kernel = function(c, op)
    local size = op.size
    local defines = {
      ELEMENT = "PS_" .. c.dtype:upper(),
      PIXELS = c.pixels,
      FILTERS = c.filters,
      GROUPS = size.g,
    }
    for name in DEFINED_SIZES:gmatch("%S+") do
      defines[name:upper()] = size[name]
    end
    return {
      defines = defines,
      grid = op.output.count // (c.pixels * c.filters * 128) + 1,
      block = 128,
    }
  end,
})
