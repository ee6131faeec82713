-- What the hardware table adds to a device's own account of itself.
local hardware = require("perfsweep.device.hardware")
local known = require("perfsweep.device.hardware_table")

local device_facts = {}

---For a chip that the table lacks.
---@param device perfsweep.Device
---@return perfsweep.Architecture
local function guessed_architecture(device)
  return {
    features = "",
    rates = {},
    wave_size = not device.gpu and 1 or device.chip:find("^gfx9") and 64 or 32,
    shared_bytes = 48 << 10,
  }
end

---Under --arch a device is only a name. It then stands for the largest card of that architecture.
---@param device perfsweep.Device
function device_facts.complete(device)
  device.gpu = device.kind ~= "cpu"
  device.chip = hardware.chip_of(device.arch)
  if device.wave_size ~= 0 then
    return
  end
  local architecture = known.architectures[device.chip] or guessed_architecture(device)
  device.wave_size, device.shared_bytes = architecture.wave_size, architecture.shared_bytes
  device.compute_units = 1
  for _, card in ipairs(known.cards) do
    if card.chip == device.chip then
      device.compute_units =
        math.max(device.compute_units, card.cus // (architecture.cus_per_unit or 1))
    end
  end
end

---@param device perfsweep.Device
---@param cus integer
---@return perfsweep.Card? card
---@return boolean whole False for a partition of it.
local function card_of(device, cus)
  for _, card in ipairs(known.cards) do
    if
      card.chip == device.chip
      and (device.name or ""):find(card.name)
      and (card.cus == cus or (card.name ~= "" and cus < card.cus))
    then
      return card, card.cus == cus
    end
  end
  return nil, false
end

---What the runner needs: the published roofs, and how to flush and calibrate. A roof that is left
---out is measured.
---@param device perfsweep.Device
---@return {flops: table<string, number>, bytes_per_s?: number, flush_bytes: integer, empty_kernel_ns: number}
function device_facts.traits(device)
  local architecture = known.architectures[device.chip] or guessed_architecture(device)
  local cus = device.compute_units * (architecture.cus_per_unit or 1)
  local card, whole = card_of(device, cus)
  local flops = {}
  for _, rates in ipairs(card and { architecture.rates, card.rates } or {}) do
    for type, rate in pairs(rates) do
      ---@cast card -nil
      local mhz = (type == "f32" or type == "f64") and card.vector_mhz or card.mhz
      flops[type] = rate * cus * mhz * 1e6
    end
  end
  local cache_bytes = device.cache_bytes > 0 and device.cache_bytes or 2 << 20
  return {
    flops = flops,
    bytes_per_s = card and whole and card.gbytes_per_s * 1e9 or nil,
    flush_bytes = math.max(architecture.flush_bytes or (2 * cache_bytes), cache_bytes),
    empty_kernel_ns = architecture.empty_kernel_ns or (device.gpu and 1000 or 1),
  }
end

return device_facts
