-- The `command` backend: a tool that times itself, run in a fresh process for each sample.
local backend = require("perfsweep.backends.backend")
local check = require("perfsweep.base.check")
local command_line = require("perfsweep.base.command_line")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")

---What one run of a tool comes to.
---@class perfsweep.Reading
---@field time_ns? number
---@field kernel? string The name of what it launched. A change shows in the report.
---@field status? "inapplicable"|"wrong"|"crashed"
---@field note? string

---@class perfsweep.CommandOptions
---@field command perfsweep.Words|fun(c: perfsweep.Case): perfsweep.Words May hold {scratch}, {code} and {device}.
---@field parse fun(output: string, c: perfsweep.Case): perfsweep.Reading|number|nil A number is nanoseconds.
---@field build? perfsweep.Backend Makes the file {code}.
---@field files? fun(c: perfsweep.Case): table<string, string> Written into {scratch}.
---@field environment? string[] NAME=VALUE
---@field repeats? integer
---@field name? string

local command_backend = {}

local OPTIONS = {
  command = "!table|function|string",
  parse = "!function",
  build = "table",
  files = "function",
  environment = "table",
  repeats = "number",
  name = "string",
}
local READING = { time_ns = "number", kernel = "string", status = "string", note = "string" }
local STATUSES = { inapplicable = true, wrong = true, crashed = true }

---@param options perfsweep.CommandOptions
---@return perfsweep.Backend
function command_backend.new(options)
  local place = mistake.here()
  check.options(place, "ps.backend.command", options, OPTIONS)
  if options.build and not backend.is_backend(options.build) then
    mistake.raise(
      mistake.at(place, "build"),
      "'build' must come from ps.backend, as in ps.backend.compile({ command = ... })"
    )
  end
  local repeats = options.repeats
    and check.integer(mistake.at(place, "repeats"), "'repeats'", options.repeats, 1, 1000)
  local environment =
    command_line.words(options.environment or {}, "'environment'", mistake.at(place, "environment"))
  for _, setting in ipairs(environment) do
    if not setting:find("^[^=]+=") then
      mistake.raise(
        mistake.at(place, "environment"),
        "write %s as NAME=VALUE",
        mistake.show(setting)
      )
    end
  end
  environment = tables.extend(tables.extend({}, native.environment), environment)
  return backend.new({
    name = options.name or "the tool",
    toolchain = options.build and options.build.toolchain,
    request = options.build and options.build.request or function()
      return { backend = "none" }
    end,
    tool = function(inputs)
      local command =
        command_line.command_for(options.command, inputs.case, mistake.at(place, "command"))
      return {
        command = command_line.splice(command, options.build and {} or inputs.flags),
        files = command_line.files_for(options.files, inputs.case, place),
        environment = environment,
        folder = native.folder,
        repeats = repeats,
      }
    end,
    read = function(output, c)
      local reading, at = options.parse(output, c) or {}, mistake.within(options.parse, place)
      reading = type(reading) == "number" and { time_ns = reading } or reading --[[@as table]]
      check.options(at, "what 'parse' returns", reading, READING)
      if reading.status and not STATUSES[reading.status] then
        mistake.unknown(at, "status", reading.status, STATUSES)
      end
      return reading
    end,
  })
end

return command_backend
