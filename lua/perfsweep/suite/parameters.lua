-- A suite's parameters, which --set NAME=VALUE changes.
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")

local parameters = {}

---The names that the suite has asked for.
---@type table<string, boolean>
parameters.asked = {}

local BOOLEANS = {
  ["true"] = true,
  ["1"] = true,
  yes = true,
  on = true,
  ["false"] = false,
  ["0"] = false,
  no = false,
  off = false,
}

---The value from --set, as the default's type. With no default, the parameter is required.
---@generic T: perfsweep.Value
---@param name string
---@param default? T
---@return T
function parameters.get(name, default)
  if type(name) ~= "string" or type(default) == "table" or type(default) == "function" then
    mistake.raise(
      mistake.here(),
      'ps.param takes a name and a number, a string or a boolean, as in ps.param("size", 8)'
    )
  end
  parameters.asked[name] = true
  local text = native.parameters[name]
  if text == nil then
    if default == nil then
      mistake.raise(
        mistake.here(),
        "the suite needs its parameter '%s'; add --set %s=VALUE",
        name,
        name
      )
    end
    return default
  end
  local value = text --[[@as any]]
  if type(default) == "number" then
    value = tonumber(text)
    -- So that 1e3 is not "1000.0" in a file's name or a flag.
    value = math.type(default) == "integer" and value and math.tointeger(value) or value
  elseif type(default) == "boolean" then
    value = BOOLEANS[text:lower()]
  end
  if value == nil then
    mistake.raise(
      mistake.here(),
      "--set %s=%s: the parameter is a %s, such as %s",
      name,
      text,
      type(default),
      tostring(default)
    )
  end
  return value
end

---A path from --set. Like any path on a command line, it starts at the working folder.
---For a suite from a git revision, one within the checkout leads into that revision.
---@param name string
---@return string path Empty if it is not set.
function parameters.path(name)
  local path = parameters.get(name, "")
  local home = path:sub(1, 2) == "~/" and os.getenv("HOME")
  if home then
    path = home .. path:sub(2)
  elseif path ~= "" and path:sub(1, 1) ~= "/" then
    path = native.resolve(native.working_folder .. "/" .. path)
  end
  return native.in_own_tree(path)
end

return parameters
