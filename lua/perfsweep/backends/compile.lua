-- The `compile` backend: any command that writes a code object.
local backend = require("perfsweep.backends.backend")
local check = require("perfsweep.base.check")
local command_line = require("perfsweep.base.command_line")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")

local compile = {}

---@class perfsweep.CompileOptions
---@field command perfsweep.Words|fun(c: perfsweep.Case): perfsweep.Words
---@field entry? string
---@field toolchain? string[]
---@field files? fun(c: perfsweep.Case): table<string, string> Written into {scratch}.

---Runs a command, in the suite's folder, that writes a code object to "{output}". Defines, flags and
---prefixed values go where "{args}" stands, or last. `toolchain` lists the files and folders that the
---command reads beyond those that it names; without it, nothing is cached between runs.
---@param options perfsweep.CompileOptions
---@return perfsweep.Backend
function compile.new(options)
  local place = mistake.here()
  check.options(place, "ps.backend.compile", options, {
    command = "!table|function|string",
    entry = "string",
    toolchain = "table",
    files = "function",
  })
  local toolchain = options.toolchain
    and command_line.words(options.toolchain, "'toolchain'", mistake.at(place, "toolchain"))
  for index, path in ipairs(toolchain or {}) do
    toolchain[index] = native.resolve(path)
  end
  return backend.new({
    entry = options.entry,
    toolchain = toolchain,
    request = function(inputs)
      local at = mistake.at(place, "command")
      local command = command_line.command_for(options.command, inputs.case, at)
      if not table.concat(command, " "):find("{output}", 1, true) then
        mistake.raise(
          at,
          'the command must say where its code goes; add "{output}", as in "-o", "{output}"'
        )
      end
      for _, path in ipairs(toolchain or {}) do
        check.file(path, mistake.at(place, "toolchain"))
      end
      local extra = command_line.definitions(inputs.defines, "=", place)
      for index, definition in ipairs(extra) do
        extra[index] = "-D" .. definition
      end
      tables.extend(extra, inputs.flags)
      return {
        backend = "compile",
        steps = { { command = command_line.splice(command, extra) } },
        files = command_line.files_for(options.files, inputs.case, place),
        folder = native.folder,
        toolchain = toolchain,
      }
    end,
  })
end

return compile
