-- Questions about the device, answered from the hardware table.
local check = require("perfsweep.check")
local known = require("perfsweep.hardware_table")
local mistake = require("perfsweep.mistake")
local native = require("perfsweep.native")

local hardware = {}

---@class perfsweep.Instruction
---@field type string
---@field m integer
---@field n integer
---@field k integer
---@field blocks integer
---@field needs string
---@field dropped_by? string

---"gfx942:xnack-" and "sm_90a" are gfx942 and sm_90.
---@param arch string
---@return string
function hardware.chip_of(arch)
  return arch:match("^sm_%d+") or arch:match("^[^:]*")
end

---@param words string
---@param word string?
---@return boolean
local function lists(words, word)
  return word ~= nil and (" " .. words .. " "):find(" " .. word .. " ", 1, true) ~= nil
end

---@param arch string?
---@return string
local function features_of(arch)
  local architecture = known.architectures[hardware.chip_of(arch or native.device.arch)]
  return architecture and architecture.features or ""
end

---Adds what the table knows to a device, which under --arch is only a name: it then stands for the
---largest card of that architecture.
---@param device perfsweep.Device
function hardware.complete(device)
  device.gpu = device.kind ~= "cpu"
  device.chip = hardware.chip_of(device.arch)
  local architecture = known.architectures[device.chip]
  if device.wave_size == 0 then
    device.wave_size = not device.gpu and 1 or device.chip:find("^gfx9") and 64 or 32
    device.shared_bytes = architecture and architecture.shared_bytes or 48 << 10
    device.compute_units = 1
    for _, card in ipairs(known.cards) do
      if card.chip == device.chip then
        device.compute_units =
          math.max(device.compute_units, card.cus // (architecture.cus_per_unit or 1))
      end
    end
  end
end

---Whether the architecture has a feature, such as "mfma", "wmma" or "cdna3".
---@param feature string
---@param arch? string The device's if absent.
---@return boolean
function hardware.has(feature, arch)
  local all = {}
  for _, architecture in pairs(known.architectures) do
    for name in architecture.features:gmatch("%S+") do
      all[name] = true
    end
  end
  if not all[feature] then
    mistake.unknown(mistake.here(), "feature", feature, all)
  end
  return lists(features_of(arch), feature)
end

---The matrix instructions that an architecture has.
---@param query? {type?: string, arch?: string}
---@return perfsweep.Instruction[]
function hardware.matrix_instructions(query)
  query = query or {}
  check.options(mistake.here(), "the query", query, { type = "string", arch = "string" })
  local features, found, types = features_of(query.arch), {}, {}
  for _, group in ipairs(known.instructions) do
    local present = lists(features, group.needs) and not lists(features, group.dropped_by)
    for type in group.types:gmatch("%S+") do
      types[type] = true
      for m, n, k, blocks in group.shapes:gmatch("(%d+)x(%d+)x(%d+)x?(%d*)") do
        if present and type == (query.type or type) then
          found[#found + 1] = {
            type = type,
            m = tonumber(m),
            n = tonumber(n),
            k = tonumber(k),
            blocks = tonumber(blocks) or 1,
            needs = group.needs,
            dropped_by = group.dropped_by,
          }
        end
      end
    end
  end
  if query.type and not types[query.type] then
    mistake.unknown(mistake.here(), "type", query.type, types)
  end
  return found
end

---The instruction with the longest K whose shape divides an m x n x k tile; nil if none does.
---@param tile {type: string, m: integer, n: integer, k?: integer, arch?: string}
---@return integer? k
---@return perfsweep.Instruction? instruction
function hardware.longest_k(tile)
  check.options(
    mistake.here(),
    "the tile",
    tile,
    { type = "!string", m = "!number", n = "!number", k = "number", arch = "string" }
  )
  local best
  for _, each in ipairs(hardware.matrix_instructions({ type = tile.type, arch = tile.arch })) do
    local outputs = each.m * each.n * each.blocks
    local fits = tile.m % each.m == 0
      and tile.n % each.n == 0
      and (tile.k or 0) % each.k == 0
      and tile.m * tile.n % outputs == 0
    if
      fits and (not best or each.k > best.k or (each.k == best.k and each.blocks < best.blocks))
    then
      best = each
    end
  end
  return best and best.k, best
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
function hardware.traits(device)
  local architecture = known.architectures[device.chip] or { rates = {} }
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

return hardware
