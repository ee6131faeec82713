-- Turns a suite's description of a kernel into the program that the runner stores.
local arguments = require("perfsweep.kernel.arguments")
local check = require("perfsweep.base.check")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")

local program = {}

---@alias perfsweep.Extent integer|integer[]

---@class perfsweep.Launch
---@field entry? string
---@field args? perfsweep.Argument[]
---@field grid? perfsweep.Extent In blocks. GPUs only.
---@field block? perfsweep.Extent In threads. GPUs only.
---@field shared? integer Bytes of dynamic shared memory.

-- Within the limits of runner/model/program.h.
local MOST_LAUNCHES, MOST_BUFFERS, MOST_ARGUMENTS = 65536, 4096, 512
local LAUNCH_OPTIONS = {
  entry = "string",
  args = "table",
  grid = "table|number",
  block = "table|number",
  shared = "number",
}

---@param extent any
---@param name string
---@param place perfsweep.Place
---@return integer[]
local function extents(extent, name, place)
  if extent == nil then
    mistake.raise(place, "a kernel on a GPU needs '%s'; add %s = { ... }", name, name)
  end
  place = mistake.at(place, name)
  local list = type(extent) == "table" and extent or { extent }
  check.list(place, name, list)
  if #list < 1 or #list > 3 then
    mistake.raise(place, "'%s' has %d sizes; give one to three", name, #list)
  end
  local sizes = {}
  for index = 1, 3 do
    sizes[index] =
      check.integer(place, "a size in '" .. name .. "'", list[index] or 1, 1, (1 << 32) - 1)
  end
  return sizes
end

---The buffers that the lists name, in order of appearance, with the workspaces last.
---@param lists perfsweep.Argument[][]
---@param place perfsweep.Place
---@return perfsweep.Buffer[]
local function collect_buffers(lists, place)
  local buffers, workspaces, seen = {}, {}, {}
  place = mistake.at(place, "args")
  for _, list in ipairs(lists) do
    check.list(place, "args", list)
    for position, argument in ipairs(list) do
      if arguments.is_buffer(argument) then
        if not seen[argument] then
          seen[argument] = true
          table.insert(argument.role == "workspace" and workspaces or buffers, argument)
        end
      elseif not arguments.is_scalar(argument) then
        mistake.raise(
          place,
          'argument %d is %s, which has no C type; wrap it, as in ps.i32(n), ps.f32(x) or ps.input("f32", n)',
          position,
          mistake.show(argument)
        )
      end
    end
    if #list > MOST_ARGUMENTS or #buffers + #workspaces > MOST_BUFFERS then
      mistake.raise(
        place,
        "a kernel can have up to %d arguments and %d buffers; pack some together",
        MOST_ARGUMENTS,
        MOST_BUFFERS
      )
    end
  end
  return tables.extend(buffers, workspaces)
end

---@param launch perfsweep.Launch
---@param defaults perfsweep.Launch
---@param numbers table<perfsweep.Buffer, integer>
---@param place perfsweep.Place
---@return table
local function describe_launch(launch, defaults, numbers, place)
  local described = { entry = launch.entry or defaults.entry, args = {} }
  if not described.entry then
    mistake.raise(
      place,
      'nothing names the function to launch; add entry = "NAME" to the backend or the kernel'
    )
  end
  for position, argument in ipairs(launch.args or defaults.args or {}) do
    described.args[position] = numbers[argument] and { buffer = numbers[argument] } or argument
  end
  if native.device.gpu then
    described.grid = extents(launch.grid or defaults.grid, "grid", place)
    described.block = extents(launch.block or defaults.block, "block", place)
    described.shared = check.integer(
      mistake.at(place, "shared"),
      "'shared'",
      launch.shared or defaults.shared or 0,
      0,
      1 << 30
    )
  end
  return described
end

---@param launches perfsweep.Launch[]
---@param defaults perfsweep.Launch What each launch has unless it says otherwise.
---@param leading perfsweep.Argument[] Buffers that come first, whether or not a launch names them.
---@param place perfsweep.Place
---@return {buffers: perfsweep.Buffer[], launches: table[], tool?: table, library?: table}
function program.new(launches, defaults, leading, place)
  check.list(place, "launches", launches)
  if #launches < 1 or #launches > MOST_LAUNCHES then
    mistake.raise(
      mistake.at(place, "launches"),
      "a kernel has from 1 to %d launches, not %d",
      MOST_LAUNCHES,
      #launches
    )
  end
  local lists = { leading, defaults.args or {} }
  for _, launch in ipairs(launches) do
    check.options(mistake.at(place, "launches"), "a launch", launch, LAUNCH_OPTIONS)
    if not (launch.args or defaults.args) then
      mistake.raise(place, "the kernel has no arguments; add args = { ... }")
    end
    lists[#lists + 1] = launch.args
  end
  local buffers, numbers, described = collect_buffers(lists, place), {}, {}
  for index, buffer in ipairs(buffers) do
    numbers[buffer] = index - 1
  end
  for index, launch in ipairs(launches) do
    described[index] = describe_launch(launch, defaults, numbers, place)
  end
  return { buffers = buffers, launches = described }
end

---For a kernel whose build decides its launches.
---@param buffers perfsweep.Argument[]
---@param place perfsweep.Place
---@return {buffers: perfsweep.Buffer[]}
function program.of_buffers(buffers, place)
  return { buffers = collect_buffers({ buffers }, place) }
end

return program
