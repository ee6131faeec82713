-- What every backend is: a way from a case to a request for the runner's build pool.
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")

local backend = {}

---What a case adds to its build.
---@class perfsweep.BuildInputs
---@field case perfsweep.Case
---@field defines table<string, perfsweep.Value>
---@field flags string[] The kernel's flags, and the values that have a prefix.

---@class perfsweep.Backend
---@field entry? string
---@field toolchain? string[] Absolute paths. A run records the commit of the first one's checkout.
---@field name? string
---@field request fun(inputs: perfsweep.BuildInputs): table
---@field check? fun(suite: perfsweep.Suite) Raises if it does not suit the suite.
---@field skip? fun(c: perfsweep.Case): string?
---@field kernel? fun(c: perfsweep.Case, op: perfsweep.Operands): perfsweep.Kernel Unless the suite has its own.
---@field canonical? fun(c: perfsweep.Case): perfsweep.Case Values as they stand in the case's identity.
---@field extract? fun(text: string, c: perfsweep.Case, op: perfsweep.Operands): string[], perfsweep.Launch[]
---@field library? {file?: string}
---@field tool? fun(inputs: perfsweep.BuildInputs): table
---@field read? fun(output: string, c: perfsweep.Case): perfsweep.Reading

local BACKEND = {}

---@param value any
---@return boolean
function backend.is_backend(value)
  return getmetatable(value) == BACKEND
end

---@param members table
---@return perfsweep.Backend
function backend.new(members)
  return setmetatable(members, BACKEND)
end

---What the runner builds. For a revision's suite it says how to keep out of the working tree.
---@param chosen perfsweep.Backend
---@param inputs perfsweep.BuildInputs
---@return table
function backend.request_of(chosen, inputs)
  local request = chosen.request(inputs)
  request.checkout, request.tree = native.checkout, native.tree
  request.suite_home = native.suite_home
  request.environment = native.environment[1] and native.environment or nil
  return request
end

---@param suite perfsweep.Suite
---@param ops table<string, any>
---@param name string
function backend.need_op(suite, ops, name)
  if not (suite.op and ops[suite.op.name]) then
    local wanted = table.concat(tables.sorted_keys(ops), " or ps.op.")
    mistake.raise(
      mistake.at(suite.place, "backend"),
      "the backend %s needs an op; add op = ps.op.%s",
      name,
      wanted
    )
  end
end

return backend
