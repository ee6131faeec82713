-- Cuts the code object and its launches out of rocMLIR's MLIR text. No flag writes them bare.
local arguments = require("perfsweep.kernel.arguments")

local output = {}

local BITS = { f64 = 64, f32 = 32, f16 = 16, bf16 = 16, i32 = 32, i8 = 8 }

---@param escaped string An MLIR string's contents, whose escapes are two hex digits or a backslash.
---@return string
local function unescape(escaped)
  return (
    escaped:gsub("\\(.)(%x?)", function(first, second)
      return first == "\\" and "\\" .. second or string.char(tonumber(first .. second, 16) or 0)
    end)
  )
end

---@class perfsweep.RockKernel
---@field name string
---@field order integer
---@field bytes integer[] Of each argument.
---@field fills table<integer, number>
---@field block? integer
---@field grid? integer

---Each kernel function. The text has it before lowering and after, and each says part of what is needed.
---@param text string
---@return perfsweep.RockKernel[]
local function kernels_in(text)
  local by_name, kernels = {}, {}
  for name, parameters, rest in text:gmatch("[nv][cm]%.func[%a ]* @([%w_]+)(%b())([^\n]*)") do
    local attributes = " " .. (rest:match("attributes%s*{(.*)") or "")
    local kernel = by_name[name]
    if not kernel and attributes:find("[%s.]kernel%f[^%w_]") then
      kernel = {
        name = name,
        order = tonumber(attributes:match("[%s.]kernel = (%d+)")) or #kernels,
        bytes = {},
        fills = {},
      }
      by_name[name], kernels[#kernels + 1] = kernel, kernel
    end
    local position = 0
    for parameter in (kernel and parameters:gsub("%%", "\0") or ""):gmatch("\0([^\0]*)") do
      position = position + 1
      local sizes, element = parameter:match("^[%w_]+: %a+<([%dx]*)(%a%w*)")
      local count = 1
      for size in (sizes or ""):gmatch("%d+") do
        count = count * tonumber(size)
      end
      kernel.bytes[position] = kernel.bytes[position]
        or (element and count * (BITS[element] or 8) // 8)
      kernel.fills[position] = tonumber(parameter:match("prefill = ([-+.%de]+)"))
        or kernel.fills[position]
    end
    if kernel then
      kernel.block = tonumber(attributes:match("block_size = (%d+)")) or kernel.block
      kernel.grid = tonumber(attributes:match("grid_size = (%d+)")) or kernel.grid
    end
  end
  -- Later passes may change the grid, and the binary's metadata has the last word.
  for name, metadata in text:gmatch('#gpu%.kernel_metadata<"([%w_]+)".-metadata = (%b{})') do
    local kernel = by_name[name] or {}
    kernel.block = tonumber(metadata:match("block_size = (%d+)")) or kernel.block
    kernel.grid = tonumber(metadata:match("grid_size = (%d+)")) or kernel.grid
  end
  table.sort(kernels, function(a, b)
    return a.order < b.order
  end)
  return kernels
end

---@param text string
---@return string[] code_objects
local function binaries_in(text)
  local found = {}
  for escaped in text:gmatch('"(\\7FELF[^"]*)"') do
    found[#found + 1] = unescape(escaped)
  end
  return found
end

---@param text string What rocmlir-gen and the driver's two pipelines printed.
---@param operands perfsweep.Buffer[] The op's, in rocMLIR's order. Those that must start filled are marked.
---@return string[] code_objects
---@return perfsweep.Launch[]
function output.read(text, operands)
  local kernels, binaries, launches = kernels_in(text), binaries_in(text), {}
  if #kernels == 0 or #binaries == 0 then
    error(
      "rocmlir-driver's output has no " .. (#kernels == 0 and "kernel function" or "code object"),
      0
    )
  end
  -- All kernels get the first one's buffers. Any beyond the op's is a workspace.
  local args = {}
  for position, bytes in ipairs(kernels[1].bytes) do
    args[position] = operands[position] or arguments.workspace("u8", bytes)
    if args[position].count * arguments.TYPE_BYTES[args[position].type] ~= bytes then
      error(
        ("argument %d of %s has %d bytes, which is not the op's size for it"):format(
          position,
          kernels[1].name,
          bytes
        ),
        0
      )
    end
  end
  if #args < #operands then
    error(("%s has %d arguments, and the op %d"):format(kernels[1].name, #args, #operands), 0)
  end
  for index, kernel in ipairs(kernels) do
    if not (kernel.block and kernel.grid) then
      error("rocmlir-driver's output has no block_size and grid_size for " .. kernel.name, 0)
    end
    for position, fill in pairs(kernel.fills) do
      args[position].fill = fill
    end
    launches[index] = { entry = kernel.name, args = args, grid = kernel.grid, block = kernel.block }
  end
  return binaries, launches
end

return output
