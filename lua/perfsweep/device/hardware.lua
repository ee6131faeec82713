-- Questions about an architecture, answered from the hardware table.
local check = require("perfsweep.base.check")
local known = require("perfsweep.device.hardware_table")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")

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

---@type table<string, table<string, boolean>>, table<string, boolean>
local FEATURES_BY_CHIP, ALL_FEATURES = {}, {}
for chip, architecture in pairs(known.architectures) do
  FEATURES_BY_CHIP[chip] = tables.set_of(architecture.features)
  for feature in pairs(FEATURES_BY_CHIP[chip]) do
    ALL_FEATURES[feature] = true
  end
end

---@param arch string
---@return perfsweep.Architecture?
function hardware.architecture(arch)
  return known.architectures[hardware.chip_of(arch)]
end

---@param arch string?
---@return table<string, boolean>
local function features_of(arch)
  return FEATURES_BY_CHIP[hardware.chip_of(arch or native.device.arch)] or {}
end

---Whether the architecture has a feature, such as "mfma", "wmma" or "cdna3".
---@param feature string
---@param arch? string The device's if absent.
---@return boolean
function hardware.has(feature, arch)
  if not ALL_FEATURES[feature] then
    mistake.unknown(mistake.here(), "feature", feature, ALL_FEATURES)
  end
  return features_of(arch)[feature] == true
end

---The matrix instructions that an architecture has.
---@param query? {type?: string, arch?: string}
---@return perfsweep.Instruction[]
function hardware.matrix_instructions(query)
  query = query or {}
  check.options(mistake.here(), "the query", query, { type = "string", arch = "string" })
  local features, found, types = features_of(query.arch), {}, {}
  for _, group in ipairs(known.instructions) do
    local present = features[group.needs] and not features[group.dropped_by]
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

return hardware
