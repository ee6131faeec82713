-- ps.suite: checks what a suite's file declares.
local backend = require("perfsweep.backends.backend")
local check = require("perfsweep.base.check")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local source_backend = require("perfsweep.backends.source")
local spaces = require("perfsweep.suite.spaces")
local tables = require("perfsweep.base.tables")

local suite = {}

---@alias perfsweep.Tolerance number|{rel?: number, abs?: number}
---@alias perfsweep.Shape table<string, perfsweep.Axis>

---@class perfsweep.ReferenceOptions
---@field file perfsweep.SourceFile
---@field entry string
---@field flags? string[]
---@field kernel? fun(c: perfsweep.Case): {defines?: table, grid?: perfsweep.Extent, block?: perfsweep.Extent, shared?: integer}

---@class perfsweep.SuiteOptions
---@field name string
---@field backend perfsweep.Backend
---@field op? perfsweep.Op
---@field shapes perfsweep.Shape[]|table<perfsweep.Level, perfsweep.Shape[]>
---@field axes? table<string, perfsweep.Axis> What is computed, beside the shape.
---@field configs? table<string, perfsweep.Axis>|perfsweep.Case[]|function How it is computed.
---@field kernel? fun(c: perfsweep.Case, op: perfsweep.Operands): perfsweep.Kernel
---@field reference? perfsweep.ReferenceOptions|false
---@field yardstick? perfsweep.Backend A library or a tool that each problem is also timed with.
---@field skip? fun(c: perfsweep.Case): string?
---@field known_failure? fun(c: perfsweep.Case): string?
---@field tolerance? perfsweep.Tolerance|fun(c: perfsweep.Case): perfsweep.Tolerance?
---@field threshold? number|fun(c: perfsweep.Case): number? In percent.
---@field cache? "cold"|"warm"
---@field was? table<string, perfsweep.Value> The values that cases had before these names were added.
---@field prepare? string[]|string[][] Commands that build the toolchain.

---@class perfsweep.Suite: perfsweep.SuiteOptions
---@field place perfsweep.Place
---@field roles table<string, "shapes"|"axes"|"configs">
---@field prefixes table<string, string>
---@field spaces table<perfsweep.Level, perfsweep.Space>
---@field tuning_tables table<string, perfsweep.TuningTable> Those that have been read.
---@field reference_backend? perfsweep.Backend

local SUITE = {}
local OPTIONS = {
  name = "!string",
  backend = "!table",
  op = "table",
  yardstick = "table",
  shapes = "!table",
  axes = "table",
  configs = "table|function",
  kernel = "function",
  reference = "table|boolean",
  skip = "function",
  known_failure = "function",
  tolerance = "number|table|function",
  threshold = "number|function",
  cache = "string",
  was = "table",
  prepare = "table",
}
local REFERENCE_OPTIONS =
  { file = "!string|table", entry = "!string", flags = "table", kernel = "function" }

---@param value any
---@return boolean
function suite.is_suite(value)
  return getmetatable(value) == SUITE
end

---A misspelt field would silently leave the op's default in force.
---@param self perfsweep.Suite
local function check_against_op(self)
  local unused = {}
  for _, field in ipairs(tables.sorted_keys(self.op.fields)) do
    unused[#unused + 1] = not self.roles[field] and field or nil
  end
  for _, name in ipairs(tables.sorted_keys(self.roles)) do
    local place, advice =
      mistake.at(mistake.at(self.place, self.roles[name]), name), native.suggest(name, unused)
    if self.op.fields[name] == nil then
      if self.roles[name] ~= "configs" and advice:find("^did you mean") then
        mistake.raise(place, "the op %s has no field '%s'; %s", self.op.name, name, advice)
      end
    elseif self.roles[name] == "configs" then
      mistake.raise(
        place,
        "'%s' changes what %s computes; move it from 'configs' to 'axes'",
        name,
        self.op.name
      )
    end
  end
end

---@param self perfsweep.Suite
local function check_parts(self)
  local place = self.place
  if not self.name:find("^[%w_][%w_.-]*$") or #self.name > 100 then
    mistake.raise(
      mistake.at(place, "name"),
      "the name becomes a folder's; use up to 100 letters, digits, '_', '-' and '.'"
    )
  elseif not backend.is_backend(self.backend) then
    mistake.raise(
      mistake.at(place, "backend"),
      "'backend' must come from ps.backend, as in ps.backend.source({ file = ... })"
    )
  elseif self.op and not (self.op.fields and self.op.operands) then
    mistake.raise(mistake.at(place, "op"), "'op' must come from ps.op, as in ps.op.gemm")
  elseif
    self.yardstick
    and not (backend.is_backend(self.yardstick) and (self.yardstick.library or self.yardstick.tool))
  then
    mistake.raise(
      mistake.at(place, "yardstick"),
      "'yardstick' must be a library or a command, as in ps.backend.vendor_blas()"
    )
  elseif not self.op and not self.kernel and not self.backend.tool and not self.backend.check then
    mistake.raise(
      mistake.at(place, "name"),
      "the suite does not say how to launch a case; add kernel = function(c) return { args = ... } end"
    )
  elseif self.backend.tool and (self.reference or self.tolerance) then
    local key = self.reference and "reference" or "tolerance"
    local message = "a tool has its own buffers, so '%s' would check nothing; remove it"
    mistake.raise(mistake.at(place, key), message, key)
  elseif self.cache and self.cache ~= "cold" and self.cache ~= "warm" then
    mistake.unknown(
      mistake.at(place, "cache"),
      "cache mode",
      self.cache,
      { cold = true, warm = true }
    )
  end
end

---Whether a command's first word is a whole command line, and not a path with a space in it.
---@param word any
---@return boolean
local function is_command_line(word)
  local program = type(word) == "string" and word:match("^%s*(%S+)%s+%S")
  if not program or select(2, native.resolve(word)) then
    return false
  end
  return not program:find("/") or select(2, native.resolve(program))
end

---@param line string
---@return string lua
local function as_words(line)
  if line:find("[|&;<>$*?'\"`\n]") or line:find("^%s*[%w_]+=") then
    return ('{ "sh", "-c", %q }'):format(line)
  end
  local words = {}
  for word in line:gmatch("%S+") do
    words[#words + 1] = ("%q"):format(word)
  end
  return "{ " .. table.concat(words, ", ") .. " }"
end

---@param place perfsweep.Place
---@param prepare any
local function check_prepare(place, prepare)
  local message = "a command of 'prepare' is a list of words, and no shell splits it; write %s"
  if type(prepare) == "string" then
    mistake.raise(place, message, as_words(prepare))
  elseif type(prepare) == "table" then
    for _, step in ipairs(type(prepare[1]) == "string" and { prepare } or prepare) do
      if type(step) == "string" then
        mistake.raise(place, message, as_words(step))
      elseif type(step) == "table" and is_command_line(step[1]) then
        mistake.raise(place, message, as_words(step[1]))
      end
    end
  end
end

---@param options perfsweep.SuiteOptions
---@return perfsweep.Suite
function suite.new(options)
  local place = mistake.here()
  check_prepare(mistake.at(place, "prepare"), type(options) == "table" and options.prepare)
  check.options(place, "ps.suite", options, OPTIONS)
  local self = { place = place, roles = {}, prefixes = {}, tuning_tables = {} }
  for key, value in pairs(options) do
    self[key] = value
  end
  ---@cast self perfsweep.Suite
  check_parts(self)
  for _, each in ipairs({ self.backend, self.yardstick }) do
    if each.check then
      each.check(self)
    end
  end
  local reference = self.reference
  if reference then
    local at = mistake.at(place, "reference")
    check.options(at, "'reference'", reference, REFERENCE_OPTIONS)
    self.reference_backend =
      source_backend.new({ file = reference.file, flags = reference.flags }, at)
  end
  self.spaces = spaces.of(self)
  if not next(self.roles) then
    mistake.raise(
      mistake.at(place, "shapes"),
      "a case needs at least one named value, as in shapes = { { n = 1024 } }"
    )
  elseif self.op then
    check_against_op(self)
  end
  for name in pairs(self.was or {}) do
    if not self.roles[name] then
      mistake.unknown(mistake.at(mistake.at(place, "was"), name), "name", name, self.roles)
    end
  end
  return setmetatable(self, SUITE)
end

return suite
