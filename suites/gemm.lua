-- GEMM over shapes, types, layouts and rocMLIR-style perfConfigs. docs/bundled-suites.md says which
-- fields of a perfConfig the kernels obey.
local ps = require("perfsweep")

local DTYPES = { f32 = true, f16 = true, bf16 = true }
local gpu = ps.device.gpu

-- Each list has a batch, and a shape whose edges divide no tile.
local shapes = {
  quick = { { m = 1024, n = 1024, k = 1024 }, { m = 1000, n = 700, k = 333 } },
  full = {
    { m = 2048, n = 2048, k = 8192 },
    { m = 2048, n = 2048, k = 4096 },
    { m = 1024, n = 1024, k = 1024 },
    { m = 1000, n = 700, k = 333 },
    { m = 256, n = 256, k = 256, g = 16 },
  },
}
if not gpu then
  shapes = {
    quick = { { m = 256, n = 256, k = 256 }, { m = 100, n = 70, k = 333 } },
    full = {
      { m = 256, n = 256, k = 256 },
      { m = 100, n = 70, k = 333 },
      { m = 64, n = 64, k = 64, g = 16 },
    },
  }
end

-- To sweep another schedule, add its string here.
local perf_configs = {
  "",
  "v3:64,128,4,16,16,8,1,2,2,1,1",
  "v3:64,128,4,16,16,8,1,1,2,1,1",
  "v3:64,64,4,32,32,4,4,2,2,1,1",
}
local more_perf_configs = {
  "v3:32,32,4,16,16,4,1,1,2,1,1",
  "v3:128,64,2,32,32,8,2,2,2,1,1",
  "v4:128,128,4,64,64,32,4,1,1,2,0,0,1,1",
  "v3:256,64,128,16,4,8,1,2,2",
}

---What "" means: the largest tile that still gives every compute unit work.
---@param c perfsweep.Case
---@return string
local function default_config(c)
  if gpu and c.g * c.m * c.n >= 128 * 128 * math.max(ps.device.compute_units, 64) then
    return "v3:128,128,2,64,32,8,1,2,2,1,1"
  end
  return "v3:64,64,4,32,32,8,1,1,2,1,1"
end

-- A long list of shapes meets the same few strings again and again.
local decoded = {}

---@param c perfsweep.Case
---@return string text
---@return table<string, any>? fields
local function config_of(c)
  local text = c.perfConfig == "" and default_config(c) or c.perfConfig
  decoded[text] = decoded[text] or ps.perfconfig.decode(text)
  return text, decoded[text]
end

---@param size integer
---@param tile integer
---@return integer
local function tiles(size, tile)
  return (size + tile - 1) // tile
end

return ps.suite({
  name = "gemm",
  op = ps.op.gemm,
  backend = ps.backend.source({
    file = { cpu = "kernels/gemm.c", gpu = "kernels/gemm.hip" },
    entry = "gemm",
  }),
  yardstick = ps.param("yardstick", false) and ps.backend.vendor_blas() or nil,
  shapes = shapes,
  axes = {
    dtype = { quick = { "f32", "f16" }, full = { "f32", "f16", "bf16" } },
    layout = { quick = { "NN", "NT" }, full = { "NN", "NT", "TN", "TT" } },
  },
  configs = {
    perfConfig = {
      quick = { perf_configs[1], perf_configs[2] },
      full = perf_configs,
      exhaustive = { perf_configs, more_perf_configs },
    },
  },

  skip = function(c)
    local _, config = config_of(c)
    if not DTYPES[c.dtype] or c.out_dtype or c.alpha ~= 1 or c.beta ~= 0 then
      return "these kernels have f32, f16 and bf16, with no other output type, alpha or beta"
    elseif not config or config.family == "attention" then
      return "not a GEMM perfConfig that perfsweep can decode"
    elseif config.scheduleVersion ~= 1 and config.scheduleVersion ~= 2 then
      return "these kernels have scheduleVersion 1 and 2 only"
    elseif
      math.min(config.mPerBlock, config.nPerBlock, config.kPerBlock, config.splitKFactor) < 1
    then
      return "the tile and splitKFactor must be positive"
    elseif config.mPerBlock % 16 ~= 0 or config.nPerBlock % 16 ~= 0 then
      return "the tile's sides must be multiples of 16"
    end
  end,

  kernel = function(c, op)
    local text, config = config_of(c)
    ---@cast config -nil
    local splits, stages = config.splitKFactor, config.scheduleVersion
    local kernel = {
      config = text,
      defines = {
        ELEMENT = "PS_" .. c.dtype:upper(),
        TRANS_A = c.layout:sub(1, 1) == "T",
        TRANS_B = c.layout:sub(2, 2) == "T",
        TILE_M = config.mPerBlock,
        TILE_N = config.nPerBlock,
        TILE_K = config.kPerBlock,
        SPLITS = splits,
        STAGES = stages,
      },
      grid = { tiles(c.m, config.mPerBlock) * tiles(c.n, config.nPerBlock), splits, c.g },
      block = 256,
      shared = stages * config.kPerBlock * (config.mPerBlock + config.nPerBlock + 8) * 4,
    }
    -- Each split sums its share of K into a workspace, and a second launch adds them up.
    if splits > 1 then
      local count = c.g * c.m * c.n
      local partial = ps.workspace("f32", splits * count)
      kernel.launches = {
        { args = { op.a, op.b, partial, table.unpack(op.args, 4) } },
        {
          entry = "add_splits",
          args = { partial, op.c, ps.u64(count) },
          grid = tiles(count, 1024),
          shared = 0,
        },
      }
    end
    return kernel
  end,
})
