-- Leads a revision's suite, and the commands that it runs, away from the working tree into its own.
local command_line = require("perfsweep.base.command_line")
local native = require("perfsweep.native")

local own_tree = {}

---The start of the runner's own paths, which lie in the checkout when the run's folder does.
---@type string?
local spared

---Leaves alone a file that the runner hands over, and those beside it.
---@param path string
function own_tree.spare(path)
  spared = path:match("^.*/")
end

---@param path string Absolute.
---@return string? twin Nothing for a path that both sides share.
function own_tree.twin_in_working_tree(path)
  local from, to = native.tree or "", native.checkout or ""
  if native.suite_home then
    -- The suite's copy lies beside the tree, in the same mirror of the file system.
    from, to = from:sub(1, #from - #to), ""
  end
  return path:sub(1, #from) == from and to .. path:sub(#from + 1) or nil
end

---@param path any
---@return any path
local function led(path)
  if type(path) ~= "string" or spared and path:sub(1, #spared) == spared then
    return path
  end
  local absolute = path:sub(1, 1) == "/" and path or native.working_folder .. "/" .. path
  local moved = native.in_own_tree(absolute)
  return moved == absolute and path or moved
end

---@param text string
---@return string
local function quoted(text)
  return "'" .. text:gsub("'", "'\\''") .. "'"
end

local function lead_files()
  for library, names in pairs({ [io] = { "open", "lines", "input" }, [_G] = { "dofile", "loadfile" } }) do
    for _, name in ipairs(names) do
      local open = library[name]
      rawset(library, name, function(path, ...)
        return open(led(path), ...)
      end)
    end
  end
end

---A suite may add to package.path at any time, so it is led at each search.
local function lead_modules()
  local search = package.searchers[3] -- Lua's own, after the preloaded and the built-in modules
  package.searchers[3] = function(name)
    local templates = package.path
    package.path = templates:gsub("[^;]+", led)
    local loader, file = search(name)
    package.path = templates
    return loader, file
  end
end

local function lead_variables_and_commands()
  local values, getenv = {}, os.getenv
  local folder, exists = native.resolve(native.in_own_tree(native.working_folder))
  local preamble = ("cd %s; "):format(quoted(exists and folder or native.tree --[[@as string]]))
  for _, setting in ipairs(native.environment) do
    local name, value = setting:match("^([^=]*)=(.*)$")
    values[name] = value
    if name:find("^[%a_][%w_]*$") and name ~= "PWD" then
      preamble = preamble .. ("export %s=%s; "):format(name, quoted(value))
    end
  end
  rawset(os, "getenv", function(name)
    return values[name] or getenv(name)
  end)
  for library, name in pairs({ [io] = "popen", [os] = "execute" }) do
    local run = library[name]
    rawset(library, name, function(command, ...)
      return run(command and preamble .. command_line.own_text(command), ...)
    end)
  end
end

---A borrowed suite may name the working tree's files by their absolute paths.
local function lead_named_files()
  local resolve = native.resolve
  rawset(native, "resolve", function(path)
    return resolve(native.in_own_tree((resolve(path))))
  end)
end

function own_tree.use()
  if native.is_borrowed then
    lead_named_files()
  end
  lead_files()
  lead_modules()
  lead_variables_and_commands()
end

return own_tree
