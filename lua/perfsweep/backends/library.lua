-- The `library` backend: a shared object that puts work on perfsweep's stream.
local backend = require("perfsweep.backends.backend")
local check = require("perfsweep.base.check")
local command_line = require("perfsweep.base.command_line")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local source_backend = require("perfsweep.backends.source")
local tables = require("perfsweep.base.tables")

local library = {}

---@param origin {file?: string, resource?: string}
---@param flags string[]
---@param place perfsweep.Place
---@return perfsweep.Backend
local function new(origin, flags, place)
  local is_ready = origin.file and origin.file:find("%.so[.%d]*$") ~= nil
  if is_ready and flags[1] then
    mistake.raise(place, "%s is built already, so 'flags' would do nothing; remove them", origin.file)
  end
  return backend.new({
    name = (origin.file or origin.resource):match("[^/]*$"),
    entry = "perfsweep_enqueue",
    library = { file = is_ready and origin.file or nil },
    request = function(inputs)
      if origin.file then
        check.file(origin.file, place)
      end
      if is_ready then
        return { backend = "none" }
      end
      local request = source_backend.request(inputs, flags, place)
      request.file, request.resource, request.is_wrapper = origin.file, origin.resource, true
      request.is_cpp = not (origin.file or origin.resource):find("%.c$") or nil
      return request
    end,
  })
end

---`file` is a shared object, or a C or C++ source of one, with the functions of <perfsweep/library.h>.
---@param options {file: string, flags?: string[], name?: string}
---@return perfsweep.Backend
function library.new(options)
  local place = mistake.here()
  check.options(
    place,
    "ps.backend.library",
    options,
    { file = "!string", flags = "table", name = "string" }
  )
  local made = new(
    { file = (native.resolve(options.file)) },
    command_line.words(options.flags or {}, "'flags'", mistake.at(place, "flags")),
    mistake.at(place, "file")
  )
  made.name = options.name or made.name
  return made
end

---@param resource string A file that is compiled into the runner.
---@param find_flags fun(): string[] Called when they are first needed, which is after `prepare`.
---@return perfsweep.Backend
function library.builtin(resource, find_flags)
  local flags = {}
  local made = new({ resource = resource }, flags, mistake.here())
  local request = made.request
  made.request = function(inputs)
    if not flags[1] then
      tables.extend(flags, find_flags())
    end
    return request(inputs)
  end
  return made
end

return library
