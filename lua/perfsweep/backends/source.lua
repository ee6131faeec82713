-- The `source` backend: one file, compiled with hipRTC, NVRTC or the C compiler.
local backend = require("perfsweep.backend")
local check = require("perfsweep.check")
local command_line = require("perfsweep.command_line")
local mistake = require("perfsweep.mistake")
local native = require("perfsweep.native")

local source = {}

---@alias perfsweep.SourceFile string|{cpu?: string, gpu?: string, hip?: string, cuda?: string}

---@param file perfsweep.SourceFile
---@param place perfsweep.Place
---@return string
local function source_for_device(file, place)
  local device = native.device
  if type(file) == "table" then
    check.options(
      place,
      "'file'",
      file,
      { cpu = "string", gpu = "string", hip = "string", cuda = "string", [device.kind] = "string" }
    )
    local chosen = file[device.kind] or (device.gpu and file.gpu)
    if not chosen then
      mistake.raise(
        place,
        'there is no source for %s; add %s = "FILE", or choose another --device',
        device.kind,
        device.kind
      )
    end
    return check.file(chosen --[[@as string]], place)
  end
  local path = check.file(file, place)
  local handle <close> = assert(io.open(path))
  local text = handle:read("a") or ""
  if
    device.gpu
    and path:find("%.c$")
    and not (text:find("__global__") or text:find("PS_KERNEL") or text:find('#%s*include%s*"'))
  then
    mistake.raise(
      place,
      "%s is plain C, but the device is %s; use --device cpu, or give file = { cpu = ..., gpu = ... }",
      file,
      device.kind
    )
  end
  return path
end

---The compiler runs in the source's folder, so paths in its flags are made absolute.
---@param flag string
---@return string
local function anchored(flag)
  local option, path = flag:match("^(%-[IL])(.+)$")
  if option then
    return option .. native.resolve(path)
  elseif flag:find("^[^-]") then
    local absolute, exists = native.resolve(flag)
    return exists and absolute or flag
  end
  return flag
end

---@param inputs perfsweep.BuildInputs
---@param own_flags string[]
---@param place perfsweep.Place
---@return table request Without its file.
function source.request(inputs, own_flags, place)
  local defines, flags = command_line.definitions(inputs.defines, " ", place), {}
  if native.device.gpu then
    table.insert(defines, "PS_WAVE_SIZE " .. native.device.wave_size)
  end
  for _, list in ipairs({ own_flags, inputs.flags }) do
    for _, flag in ipairs(list) do
      local name, value = flag:match("^%-D([%a_][%w_]*)=([^\r\n]*)$")
      table.insert(name and defines or flags, name and name .. " " .. value or anchored(flag))
    end
  end
  return { backend = "source", defines = defines, flags = flags }
end

---@param options {file: perfsweep.SourceFile, entry?: string, flags?: string[]}
---@param place? perfsweep.Place
---@return perfsweep.Backend
function source.new(options, place)
  place = place or mistake.here()
  check.options(
    place,
    "ps.backend.source",
    options,
    { file = "!string|table", entry = "string", flags = "table" }
  )
  local own_flags = command_line.words(options.flags or {}, "'flags'", mistake.at(place, "flags"))
  local file
  return backend.new({
    entry = options.entry,
    request = function(inputs)
      -- Looked for only now, since the suite's `prepare` step may write it.
      file = file or source_for_device(options.file, mistake.at(place, "file"))
      local request = source.request(inputs, own_flags, place)
      request.file = file
      return request
    end,
  })
end

return source
