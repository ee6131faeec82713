-- Adapters' functions that the runner calls by number once a tool has written its output.
local own_tree = require("perfsweep.suite.own_tree")

local hooks = {}

---@type (fun(text: string, path: string): table)[]
local registered = {}

---@param handle fun(text: string, path: string): table
---@return integer
function hooks.add(handle)
  registered[#registered + 1] = handle
  return #registered
end

---@param number integer
---@param path string
---@return table
function hooks.call(number, path)
  own_tree.spare(path)
  local file <close> = assert(io.open(path, "rb"))
  return registered[number](file:read("a"), path)
end

return hooks
