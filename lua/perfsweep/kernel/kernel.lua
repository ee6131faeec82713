-- Asks a suite how one case is built, launched and checked.
local check = require("perfsweep.base.check")
local command_line = require("perfsweep.base.command_line")
local launching = require("perfsweep.kernel.launching")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local reference = require("perfsweep.kernel.reference")
local rocmlir_lines = require("perfsweep.shapes.rocmlir")
local tables = require("perfsweep.base.tables")

local kernel = {}

---@class perfsweep.Kernel: perfsweep.Launch
---@field defines? table<string, perfsweep.Value>
---@field flags? string[]
---@field launches? perfsweep.Launch[] Several launches, timed as one.
---@field flops? number
---@field bytes? number The least that must move to and from memory.
---@field dtype? string The type whose peak applies; that of the first buffer if absent.
---@field options? table<string, perfsweep.Value> For a library, beside the case's values.
---@field config? string What a config such as "" came to mean.

---What the cases of one problem share.
---@class perfsweep.ProblemShare
---@field references table<string, perfsweep.Launching> By the buffers that they take.
---@field test_vector? string
---@field yardstick? perfsweep.Launching

local OPTIONS = {
  defines = "table",
  flags = "table",
  entry = "string",
  args = "table",
  grid = "table|number",
  block = "table|number",
  shared = "number",
  launches = "table",
  flops = "number",
  bytes = "number",
  dtype = "string",
  config = "string",
  options = "table",
}

---The answer of `skip` or `known_failure`.
---@param suite perfsweep.Suite
---@param key "skip"|"known_failure"
---@param c perfsweep.Case
---@return string?
function kernel.reason(suite, key, c)
  local reason = suite[key] and suite[key](c)
  if reason and (type(reason) ~= "string" or reason == "") then
    mistake.raise(
      mistake.within(suite[key], suite.place),
      "'%s' returned %s; return the reason as a string, or nothing",
      key,
      mistake.show(reason)
    )
  end
  return reason or nil
end

---@param suite perfsweep.Suite
---@param key "tolerance"|"threshold"
---@param c perfsweep.Case
---@return any
local function setting(suite, key, c)
  local value = suite[key]
  if type(value) == "function" then
    return value(c)
  end
  return value
end

---@param value any
---@param what string
---@param place perfsweep.Place
---@return number?
local function amount(value, what, place)
  if value ~= nil and not (type(value) == "number" and value >= 0 and value < math.huge) then
    mistake.raise(
      mistake.at(place, what),
      "'%s' is %s; use a finite number that is not negative",
      what,
      mistake.show(value)
    )
  end
  return value
end

---@param described table
---@param suite perfsweep.Suite
---@param c perfsweep.Case
---@param operands perfsweep.Operands
local function add_tolerance(described, suite, c, operands)
  local own, place = setting(suite, "tolerance", c), mistake.at(suite.place, "tolerance")
  local tolerance, rows = own or operands.tolerance, not own and operands.row_tolerance
  if type(tolerance) ~= "table" then
    described.relative = amount(tolerance, "tolerance", suite.place)
    return
  end
  check.options(place, "'tolerance'", tolerance, { rel = "number", abs = "number" })
  described.relative = amount(tolerance.rel, "rel", place)
  described.absolute = amount(tolerance.abs, "abs", place)
  if rows then
    described.of_row, described.row_length, described.row_stride = rows.share, rows.length, rows.stride
  end
end

---The kernel's flags, then an argument for each value with a prefix. A prefix that ends in a space
---makes two.
---@param suite perfsweep.Suite
---@param c perfsweep.Case
---@param spec perfsweep.Kernel
---@param place perfsweep.Place
---@return string[]
local function flags_of(suite, c, spec, place)
  local flags = command_line.words(spec.flags or {}, "'flags'", mistake.at(place, "flags"))
  for _, name in ipairs(tables.sorted_keys(suite.prefixes)) do
    if c[name] ~= nil then
      local option, gap = suite.prefixes[name]:match("^(.-)( *)$")
      local text = native.value_text(c[name])
      table.insert(flags, gap == "" and option .. text or option)
      flags[#flags + 1] = gap ~= "" and text or nil
    end
  end
  return flags
end

---@param suite perfsweep.Suite
---@param c perfsweep.Case
---@param operands perfsweep.Operands
---@param args perfsweep.Argument[]? The kernel's own.
---@return perfsweep.Launching?
local function yardstick_of(suite, c, operands, args)
  local chosen = suite.yardstick
  if not chosen or (chosen.skip and chosen.skip(c)) then
    return nil
  end
  local spec = chosen.kernel and chosen.kernel(c, operands) or { args = operands.args or args }
  return (
    launching.describe(
      chosen,
      suite,
      { case = c, defines = {}, flags = {} },
      spec,
      operands,
      mistake.at(suite.place, "yardstick")
    )
  )
end

---@param suite perfsweep.Suite
---@param c perfsweep.Case
---@param shared perfsweep.ProblemShare|{} Empty for a problem's first case, which fills it.
---@return table description The members that runner/suite/plan.c reads.
function kernel.describe(suite, c, shared)
  local place = mistake.within(suite.kernel, mistake.at(suite.place, "name"))
  ---@type perfsweep.Operands
  local operands = suite.op and suite.op.operands(c, mistake.at(suite.place, "shapes")) or {} --[[@as any]]
  local spec = suite.backend.kernel and suite.backend.kernel(c, operands) or {}
  if suite.kernel then
    local own = suite.kernel(c, operands)
    check.options(place, "what 'kernel' returns", own, OPTIONS)
    spec = setmetatable(own, { __index = spec })
  end
  local inputs = { case = c, defines = spec.defines or {}, flags = flags_of(suite, c, spec, place) }
  ---@type table, perfsweep.Launch
  local described, defaults =
    launching.describe(suite.backend, suite, inputs, spec, operands, place)
  local launch = described.launch
  described.flops = amount(spec.flops, "flops", place) or operands.flops
  described.bytes = amount(spec.bytes, "bytes", place) or operands.bytes
  described.dtype = spec.dtype or operands.dtype or (launch.buffers[1] and launch.buffers[1].type)
  described.resolved_config = spec.config
  described.known_failure = kernel.reason(suite, "known_failure", c)
  described.threshold_pct = amount(setting(suite, "threshold", c), "threshold", suite.place)
  add_tolerance(described, suite, c, operands)

  if not shared.references then
    shared.references = {}
    shared.test_vector = suite.op and rocmlir_lines.format(suite.op.name, c)
    shared.yardstick = yardstick_of(suite, c, operands, defaults.args)
  end
  described.test_vector = shared.test_vector
  local yardstick = shared.yardstick
  if yardstick then
    described.yardstick, described.yardstick_reader = suite.yardstick.name, yardstick.reader
    described.yardstick_build, described.yardstick_launch = yardstick.build, yardstick.launch
  end

  local buffers, signature = reference.shared_buffers(launch.buffers)
  local expected = shared.references[signature]
  -- A tool has its own buffers, so only the tool can check them.
  if not expected and not suite.backend.tool then
    if suite.reference then
      expected = reference.of_suite(suite, inputs, defaults, buffers)
    elseif suite.op and suite.reference == nil then
      expected = reference.of_op(suite.op.reference(c, operands), buffers, place)
    end
    shared.references[signature] = expected
  end
  if expected then
    described.reference_build, described.reference_launch = expected.build, expected.launch
  end
  return described
end

return kernel
