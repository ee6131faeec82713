-- Finding a toolchain's programs.
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")

local tools = {}

---TensileLite has a folder named as its program.
---@param path string
---@return boolean
local function is_folder(path)
  local inside <close> = io.open(path .. "/.")
  return inside ~= nil
end

---@param name string
---@param folder string? "" is none.
---@return string? path In `folder` or its bin/ if that is given, else on the PATH.
local function search(name, folder)
  local folders = { folder, folder and folder .. "/bin" }
  if (folder or "") == "" then
    folders = {}
    for each in (os.getenv("PATH") or ""):gmatch("[^:]+") do
      folders[#folders + 1] = each
    end
  end
  for _, each in ipairs(folders) do
    local path, exists = native.resolve(each .. "/" .. name)
    if exists and not is_folder(path) then
      return path
    end
  end
  return nil
end

---Gives a function that finds the program when it is first needed: the suite's `prepare` step may
---build it, and `list` does without it.
---@param name string
---@param folder string?
---@param place perfsweep.Place
---@return fun(): string
function tools.finder(name, folder, place)
  local path
  return function()
    path = path or search(name, folder)
    if not path then
      mistake.raise(
        place,
        "%s is not in %s; install it, or give its folder as the backend's 'path'",
        name,
        (folder or "") ~= "" and native.resolve(folder --[[@as string]]) or "the PATH"
      )
    end
    return path --[[@as string]]
  end
end

---A backend's `toolchain`: the program, or the folder in which it is yet to be built.
---@param name string
---@param folder string?
---@return string[]
function tools.toolchain(name, folder)
  return {
    search(name, folder) or (folder or "") ~= "" and native.resolve(folder --[[@as string]]) or nil,
  }
end

return tools
