-- The functions that runner/suite/ calls.
local axis = require("perfsweep.suite.axis")
local cases = require("perfsweep.suite.cases")
local command_line = require("perfsweep.base.command_line")
local device_facts = require("perfsweep.device.device_facts")
local environment = require("perfsweep.suite.environment")
local kernel = require("perfsweep.kernel.kernel")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local parameters = require("perfsweep.suite.parameters")
local perfconfig = require("perfsweep.perfconfig")
local suite = require("perfsweep.suite.suite")
local tables = require("perfsweep.base.tables")

local host = {}

---@type perfsweep.Suite
local loaded

---@param wanted fun(role: string): boolean
---@return string
local function names_where(wanted)
  local names = {}
  for _, name in ipairs(tables.sorted_keys(loaded.roles)) do
    names[#names + 1] = wanted(loaded.roles[name]) and name or nil
  end
  return table.concat(names, " ")
end

---@return string[][]
local function prepare_commands()
  local steps, place, commands = loaded.prepare or {}, mistake.at(loaded.place, "prepare"), {}
  for index, step in ipairs(type(steps[1]) == "string" and { steps } or steps) do
    commands[index] = command_line.words(step, "a command of 'prepare'", place)
    if #commands[index] == 0 then
      mistake.raise(place, 'a command of \'prepare\' is empty; write it as { "make", "-j" }')
    end
  end
  return commands
end

---Runs the suite's file.
---@return table summary
function host.load()
  environment.set_up()
  device_facts.complete(native.device)
  local chunk, syntax_error = loadfile(native.file, "t")
  if not chunk then
    error(("%s; correct the Lua syntax there"):format(syntax_error), 0)
  end
  loaded = chunk()
  if not suite.is_suite(loaded) then
    mistake.raise(
      { file = native.file, line = 1 },
      "the file must end with: return ps.suite({ ... })"
    )
  end
  local was = {}
  for name, value in pairs(loaded.was or {}) do
    was[name] = native.value_text(axis.normalise(value, name, mistake.at(loaded.place, "was")))
  end
  return {
    name = loaded.name,
    problem_names = names_where(function(role)
      return role ~= "configs"
    end),
    config_names = names_where(function(role)
      return role == "configs"
    end),
    was = next(was) and was or nil,
    cache = loaded.cache,
    prepare = prepare_commands(),
    toolchain = loaded.backend.toolchain,
  }
end

---@return {names: string[]}
function host.parameters_asked()
  return { names = tables.sorted_keys(parameters.asked) }
end

---@param level perfsweep.Level
---@param on_problem fun(values: perfsweep.Case, may_repeat: boolean): boolean Whether its cases are wanted.
---@param on_case fun(values: perfsweep.Case): boolean Whether it is wanted.
---@param on_planned fun(skip: string?, description: table?)
---@param with_kernels boolean
function host.walk(level, on_problem, on_case, on_planned, with_kernels)
  local view, shared, seen, chosen = cases.viewer(loaded), {}, {}, loaded.backend
  local may_repeat = #loaded.spaces[level].shapes > 1
  ---@param values perfsweep.Case
  ---@return perfsweep.Case? named The values as they name the case; nil if an earlier case had that name.
  local function canonical_if_new(values)
    local named = view(values)
    for name, value in pairs(chosen.canonical(named)) do
      named[name] = value
    end
    local text = cases.identity(named)
    local is_new = not seen[text]
    seen[text] = true
    return is_new and named or nil
  end
  cases.walk(loaded, level, function(values)
    shared = with_kernels and {} or shared
    seen = chosen.canonical and {} or seen
    return on_problem(values, may_repeat)
  end, function(values)
    local named = not chosen.canonical and values or canonical_if_new(values)
    if named and on_case(named) then
      local skip = loaded.skip and kernel.reason(loaded, "skip", view(values))
        or chosen.skip and chosen.skip(view(values))
      on_planned(
        skip,
        with_kernels and not skip and kernel.describe(loaded, view(values), shared) or nil
      )
    end
  end)
end

---@param text string
---@param arch string?
---@param dtype string?
---@return table<string, any>?
function host.perfconfig_fields(text, arch, dtype)
  local fields = perfconfig.decode(text, { arch = arch, dtype = dtype })
  if fields then
    fields.family, fields.prefix, fields.unused, fields.forceUnroll = nil, nil, nil, nil
    fields.waveField = not fields.nPerWave and fields.waveField or nil
  end
  return fields
end

host.occupancy = require("perfsweep.device.occupancy").of
host.call_hook = require("perfsweep.suite.hooks").call

---@return table
function host.device_traits()
  device_facts.complete(native.device)
  return device_facts.traits(native.device)
end

---Makes sure that an error says where in the suite it arose.
---@param problem any
---@return string
function host.locate_error(problem)
  local message = tostring(problem)
  if message:find("^[^\n]-:%d+: ") and not message:find("^perfsweep/[%w_/]+%.lua:") then
    return message
  end
  local place = mistake.here()
  return ("%s:%d: %s"):format(place.file, place.line, message)
end

return host
