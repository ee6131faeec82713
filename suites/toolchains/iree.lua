-- GEMM through IREE, with its tile as a config. A tile of 0 leaves the choice to IREE.
local ps = require("perfsweep")

local device = ps.device

local CPU = "#iree_codegen.compilation_info<lowering_config = #iree_cpu.lowering_config<"
  .. "distribution = [%d, %d, 0], vector_common_parallel = [8, 16, 0], "
  .. "vector_reduction = [0, 0, 16]>, translation_info = "
  .. "#iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>>"
local GPU = "#iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{%s"
  .. "mma_kind = #iree_gpu.mma_layout<%s>, promote_operands = [0, 1], reduction = [0, 0, 2], "
  .. "subgroup = [%d, %d, 0], workgroup = [%d, %d, 0]}>, translation_info = "
  .. "#iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> "
  .. "workgroup_size = [%d, 1, 1] subgroup_size = %d>>"

---On a GPU, two by two subgroups share a tile.
---@param c perfsweep.Case
---@return string?
local function lowering(c)
  local tile, wave = c.tile, device.wave_size
  if tile == 0 then
    return nil
  elseif not device.gpu then
    return CPU:format(tile, tile)
  elseif device.chip:find("^gfx") then
    return GPU:format(
      "",
      "MFMA_F32_16x16x16_F16",
      tile // 32,
      tile // 32,
      tile,
      tile,
      4 * wave,
      wave
    )
  end
  return GPU:format(
    "convert_acc_gemm, ",
    "NV_MMA_SYNC_F32_16x8x16_F16",
    tile // 32,
    tile // 16,
    tile,
    tile,
    4 * wave,
    wave
  )
end

return ps.suite({
  name = "iree",
  op = ps.op.gemm,
  backend = ps.backend.iree({ path = ps.path_param("path"), lowering = lowering }),
  shapes = { device.gpu and { m = 2048, n = 2048, k = 1024 } or { m = 256, n = 256, k = 256 } },
  axes = {
    dtype = device.gpu and "f16" or "f32",
    out_dtype = "f32",
    layout = { quick = "NN", full = { "NN", "NT" } },
  },
  configs = { tile = { 0, 64, exhaustive = { 0, 32, 64, 128 } } },
})
