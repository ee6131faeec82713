-- Finding a toolchain's programs.
local mistake = require("perfsweep.mistake")
local native = require("perfsweep.native")

local tools = {}

---A program's path: in `folder` or its bin/ if that is given, else on the PATH.
---@param name string
---@param folder string?
---@param place perfsweep.Place
---@return string
function tools.find(name, folder, place)
  local is_given = folder ~= nil and folder ~= ""
  for each in
    (is_given and ("%s:%s/bin"):format(folder, folder) or os.getenv("PATH") or ""):gmatch("[^:]+")
  do
    local path, exists = native.resolve(each .. "/" .. name)
    if exists then
      return path
    end
  end
  local searched = is_given and native.resolve(folder --[[@as string]]) or "the PATH"
  mistake.raise(
    place,
    "%s is not in %s; install it, or give its folder as the backend's 'path'",
    name,
    searched
  )
  return name
end

return tools
