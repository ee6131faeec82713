-- The `source` backend: one file, compiled with hipRTC, NVRTC or the C compiler.
local backend = require("perfsweep.backends.backend")
local check = require("perfsweep.base.check")
local command_line = require("perfsweep.base.command_line")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local own_tree = require("perfsweep.suite.own_tree")
local tables = require("perfsweep.base.tables")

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
  if native.survey then
    return path
  end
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

local FOLDER_OPTIONS = tables.set_of("-I -L -isystem -iquote -idirafter")
local CPP_ENDINGS = tables.set_of("cpp cc cxx c++ C hpp")

---A compiler passes over a folder that is not there, and may then find another header or library.
---@param option string
---@param path string
---@param place perfsweep.Place
---@return string absolute
local function search_folder(option, path, place)
  local absolute, exists = native.resolve(path)
  -- A revision cannot be corrected, so there only a folder that the working tree has is missed.
  if native.tree and not exists then
    local twin = own_tree.twin_in_working_tree(absolute)
    if twin and native.exists(twin) then
      local message = "the flag %s names %s, which the old revision lacks. "
        .. "Commit it, make it in the suite's 'prepare' step, or keep it outside the checkout"
      mistake.raise(mistake.at(place, "flags"), message, option, twin)
    end
  elseif not exists and not native.survey then
    local message = "the flag %s names %s, which does not exist; correct it or remove it"
    mistake.raise(mistake.at(place, "flags"), message, option, absolute)
  end
  return absolute
end

---The compiler runs in the source's folder, so paths in its flags are made absolute.
---@param flag string
---@param previous string?
---@param place perfsweep.Place
---@return string
local function anchored(flag, previous, place)
  local option, path = flag:match("^(%-[IL])(.+)$")
  if option then
    return option .. search_folder(option, path, place)
  elseif FOLDER_OPTIONS[previous] and flag:sub(1, 1) == "/" then
    return search_folder(previous --[[@as string]], flag, place)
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
    for index, flag in ipairs(list) do
      local name, value = flag:match("^%-D([%a_][%w_]*)=([^\r\n]*)$")
      if name then
        table.insert(defines, name .. " " .. value)
      else
        table.insert(flags, anchored(flag, list[index - 1], place))
      end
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
      request.is_cpp = not native.device.gpu and CPP_ENDINGS[file:match("[^.]*$")] or nil
      return request
    end,
  })
end

return source
