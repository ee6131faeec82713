-- rocMLIR's perfConfig strings, by named field.
local hardware = require("perfsweep.device.hardware")

local perfconfig = {}

---A string does not say which family it is of. Its prefix and its number of fields do.
---Each family's newest version comes last.
---@type {prefix: string, family: "accel"|"general"|"attention", fields: string}[]
perfconfig.SCHEMAS = {
  {
    prefix = "v1",
    family = "accel",
    fields = "mPerBlock nPerBlock kpackPerBlock mPerWave waveField kpack forceUnroll unused",
  },
  {
    prefix = "v2",
    family = "accel",
    fields = "mPerBlock nPerBlock kpackPerBlock mPerWave waveField kpack splitKFactor "
      .. "forceUnroll unused",
  },
  {
    prefix = "v3",
    family = "accel",
    fields = "mPerBlock nPerBlock kpackPerBlock mPerWave waveField kpack splitKFactor "
      .. "scheduleVersion outputSwizzle forceUnroll unused",
  },
  {
    prefix = "v4",
    family = "accel",
    fields = "mPerBlock nPerBlock kpackPerBlock mPerWave nPerWave mnPerXdl kpack splitKFactor "
      .. "scheduleVersion outputSwizzle wavesPerEU gridGroupSize forceUnroll unused",
  },
  {
    prefix = "v1",
    family = "general",
    fields = "blockSize mPerBlock nPerBlock kPerBlock mPerThread nPerThread",
  },
  {
    prefix = "v2",
    family = "general",
    fields = "blockSize mPerBlock nPerBlock kPerBlock mPerThread nPerThread splitKFactor",
  },
  {
    prefix = "v3",
    family = "general",
    fields = "blockSize mPerBlock nPerBlock kPerBlock mPerThread nPerThread splitKFactor "
      .. "scheduleVersion outputSwizzle",
  },
  {
    prefix = "attn:v1",
    family = "attention",
    fields = "mPerBlockG0 mPerBlockG1 nPerBlockG0 kpackPerBlock mPerWave waveField kpack "
      .. "forceUnroll",
  },
  {
    prefix = "attn:v2",
    family = "attention",
    fields = "mPerBlockG0 mPerBlockG1 nPerBlockG0 kpackPerBlock mPerWave waveField kpack "
      .. "splitKFactor scheduleVersion outputSwizzle forceUnroll",
  },
  {
    prefix = "attn:v3",
    family = "attention",
    fields = "mPerBlockG0 mPerBlockG1 nPerBlockG0 kpackPerBlock mPerWave nPerWave mnPerXdl "
      .. "kpack splitKFactor scheduleVersion outputSwizzle wavesPerEU forceUnroll",
  },
}

---@class perfsweep.PerfConfigSchema
---@field prefix string
---@field family string
---@field names string[]

---@type table<string, perfsweep.PerfConfigSchema> By prefix and number of fields, as in "v3 11".
local SCHEMA_BY_FORM = {}
---@type table<string, perfsweep.PerfConfigSchema> By family.
local NEWEST = {}
for _, each in ipairs(perfconfig.SCHEMAS) do
  local schema = { prefix = each.prefix, family = each.family, names = {} }
  for name in each.fields:gmatch("%S+") do
    table.insert(schema.names, name)
  end
  SCHEMA_BY_FORM[schema.prefix .. " " .. #schema.names], NEWEST[schema.family] = schema, schema
end

-- What a field is in the versions that lack it.
local DEFAULTS =
  { splitKFactor = 1, scheduleVersion = 1, outputSwizzle = 2, wavesPerEU = 0, gridGroupSize = 0 }

---The architecture and the type decide how a string is read. The architecture is the device's if absent.
---@alias perfsweep.PerfConfigTarget {arch?: string, dtype?: string}

---Before v4, one field was mnPerXdl on MFMA and nPerWave on WMMA.
---@param fields table<string, any>
---@param target perfsweep.PerfConfigTarget
local function resolve_waves(fields, target)
  local rows, columns =
    fields.mPerBlock or fields.mPerBlockG0, fields.nPerBlock or fields.nPerBlockG0
  if hardware.has("wmma", target.arch) and target.dtype ~= "f32" then
    fields.nPerWave, fields.mnPerXdl = fields.waveField, 16
  elseif hardware.has("mfma", target.arch) and fields.mPerWave > 0 and fields.mPerWave <= rows then
    local down = math.min(rows // fields.mPerWave, 4)
    fields.mnPerXdl, fields.mPerWave = fields.waveField, rows // down
    fields.nPerWave = math.max(columns // (4 // down), fields.waveField)
  end
end

---The string's fields by name, with `kPerBlock`, `family` and `prefix`. Nil for a string that no
---schema describes: it stays opaque.
---@param text string
---@param target? perfsweep.PerfConfigTarget
---@return table<string, any>?
function perfconfig.decode(text, target)
  text = tostring(text)
  local prefix, rest = text:match("^(.*):([^:]*)$")
  local numbers = {}
  for word in ((rest or text) .. ","):gmatch("([^,]*),") do
    local number = word:find("^%s*%-?%d+%s*$") and math.tointeger(tonumber(word))
    if not number then
      return nil
    end
    numbers[#numbers + 1] = number
  end
  local schema = SCHEMA_BY_FORM[(prefix or "v1") .. " " .. #numbers]
  if not schema then
    return nil
  end
  local decoded = { family = schema.family, prefix = schema.prefix }
  for index, name in ipairs(schema.names) do
    decoded[name] = numbers[index]
  end
  for name, default in pairs(DEFAULTS) do
    decoded[name] = decoded[name] or default
  end
  decoded.kPerBlock = decoded.kPerBlock or decoded.kpackPerBlock * decoded.kpack
  if decoded.waveField then
    resolve_waves(decoded, target or {})
  end
  return decoded
end

---The same config in the newest version of its family. What cannot be upgraded comes back as it is.
---@param text string
---@param target? perfsweep.PerfConfigTarget
---@return string
function perfconfig.upgrade(text, target)
  local fields = perfconfig.decode(text, target)
  if not fields or (fields.waveField and not fields.nPerWave) then
    return text
  end
  local schema, numbers = NEWEST[fields.family], {}
  for index, name in ipairs(schema.names) do
    numbers[index] = fields[name]
  end
  return schema.prefix .. ":" .. table.concat(numbers, ",")
end

return perfconfig
