-- How many of a compute unit's waves a kernel can keep resident.
local hardware = require("perfsweep.device.hardware")

local occupancy = {}

local SIMDS = 4

---@param arch string
---@param registers number Of a thread.
---@param shared_bytes number Of a block.
---@param threads number Of a block.
---@return {percent: number?}
function occupancy.of(arch, registers, shared_bytes, threads)
  local architecture = hardware.architecture(arch)
  if not (architecture and architecture.residency) then
    return {}
  end
  local limits = architecture.residency --[[@as perfsweep.Residency]]
  local reserved = limits.reserved_bytes or 0
  local waves_per_block = math.ceil(threads / architecture.wave_size)
  local allotted = math.ceil(registers / limits.granule) * limits.granule
  local waves = math.min(SIMDS * (limits.registers // allotted), limits.waves)
  local blocks = math.min(
    waves // waves_per_block,
    (architecture.shared_bytes + reserved) // math.max(shared_bytes + reserved, 1),
    limits.blocks or math.huge
  )
  return { percent = 100 * blocks * waves_per_block / limits.waves }
end

return occupancy
