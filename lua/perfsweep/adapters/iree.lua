-- IREE, through the `command` backend: iree-compile in the build pool, then iree-benchmark-module.
local backend = require("perfsweep.backends.backend")
local check = require("perfsweep.base.check")
local command_backend = require("perfsweep.backends.command")
local common = require("perfsweep.ops.common")
local compile_backend = require("perfsweep.backends.compile")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tools = require("perfsweep.adapters.tools")

-- The tool times whole calls on the host. On a GPU each call repeats the kernel, to dilute that.
local GPU_DISPATCHES = 20
local NS_PER_UNIT = { ns = 1, us = 1e3, ms = 1e6, s = 1e9 }

local GEMM = [[
func.func @main(%a: $A, %b: $B) -> $C {
  %zero = arith.constant $ZERO : $SUM
  %empty = tensor.empty() : $SUMS
  %start = linalg.fill ins(%zero : $SUM) outs(%empty : $SUMS) -> $SUMS
  %sums = linalg.generic {
      indexing_maps = [affine_map<($LOOPS) -> ($AXESA)>, affine_map<($LOOPS) -> ($AXESB)>,
        affine_map<($LOOPS) -> ($AXESC)>],
      iterator_types = [$KINDS]}
      ins(%a, %b : $A, $B) outs(%start : $SUMS) attrs = {$CONFIG} {
    ^bb0(%x: $IN, %y: $IN, %sum: $SUM):
$WIDEN      %product = arith.mul$KIND $X, $Y : $SUM
      %next = arith.add$KIND %sum, %product : $SUM
      linalg.yield %next : $SUM
  } -> $SUMS
$FINISH
}
]]

---@param c perfsweep.Case
---@param axes string[] Without the batch.
---@param element string
---@return string shape As --input takes it.
---@return string axes
local function operand(c, axes, element)
  local sizes = { c[axes[1]], c[axes[2]], element }
  return (c.g > 1 and c.g .. "x" or "") .. table.concat(sizes, "x"),
    (c.g > 1 and "g, " or "") .. table.concat(axes, ", ")
end

---@param c perfsweep.Case
---@param config string?
---@return string source
---@return string[] inputs
local function gemm_source(c, config)
  local out = common.output_of(c) --[[@as string]]
  local sum = common.sum_type(c.dtype)
  local a, axes_a = operand(c, c.layout:sub(1, 1) == "T" and { "k", "m" } or { "m", "k" }, c.dtype)
  local b, axes_b = operand(c, c.layout:sub(2, 2) == "T" and { "n", "k" } or { "k", "n" }, c.dtype)
  local sums, axes_c = operand(c, { "m", "n" }, sum)
  local result, is_wide = operand(c, { "m", "n" }, out), c.dtype == sum
  local widen = ("      %%wide_N = arith.%s %%N : %s to %s\n"):format(
    sum == "i32" and "extsi" or "extf",
    c.dtype,
    sum
  )
  local parts = {
    A = "tensor<" .. a .. ">",
    B = "tensor<" .. b .. ">",
    C = "tensor<" .. result .. ">",
    SUMS = "tensor<" .. sums .. ">",
    IN = c.dtype,
    SUM = sum,
    ZERO = sum == "i32" and "0" or "0.0",
    KIND = sum == "i32" and "i" or "f",
    LOOPS = axes_c .. ", k",
    AXESA = axes_a,
    AXESB = axes_b,
    AXESC = axes_c,
    KINDS = ('"parallel", '):rep(c.g > 1 and 3 or 2) .. '"reduction"',
    CONFIG = config and "compilation_info = " .. config or "",
    WIDEN = is_wide and "" or widen:gsub("N", "x") .. widen:gsub("N", "y"),
    X = is_wide and "%x" or "%wide_x",
    Y = is_wide and "%y" or "%wide_y",
    FINISH = out == sum and ("  return %%sums : tensor<%s>"):format(sums)
      or ("  %%c = arith.truncf %%sums : tensor<%s> to tensor<%s>\n  return %%c : tensor<%s>"):format(
        sums,
        result,
        result
      ),
  }
  return GEMM:gsub("%$(%u+)", parts), { a, b }
end

---@return string[]
local function target_flags()
  local device = native.device
  if not device.gpu then
    return {
      "--iree-hal-target-device=local",
      "--iree-hal-local-target-device-backends=llvm-cpu",
      "--iree-llvmcpu-target-cpu=host",
    }
  end
  local repeated = "--iree-hal-benchmark-dispatch-repeat-count=" .. GPU_DISPATCHES
  if device.chip:find("^gfx") then
    return { "--iree-hal-target-device=hip", "--iree-rocm-target=" .. device.chip, repeated }
  end
  -- It knows no later target than sm_89, and the driver compiles sm_80's PTX for any newer card.
  return {
    "--iree-hal-target-device=cuda",
    "--iree-cuda-target="
      .. (device.chip <= "sm_89" and #device.chip == 5 and device.chip or "sm_80"),
    repeated,
  }
end

---@param output string
---@return perfsweep.Reading?
local function read(output)
  local time, unit = output:match('"real_time":%s*([^,%s]+).-"time_unit":%s*"(%a+)"')
  if output:find('"error_occurred":%s*true') then
    return { status = "crashed", note = output:match('"error_message":%s*"(.-)"') }
  end
  return tonumber(time) and NS_PER_UNIT[unit] and { time_ns = tonumber(time) * NS_PER_UNIT[unit] }
    or nil
end

---@class perfsweep.IreeOptions
---@field path? string The folder of iree-compile and iree-benchmark-module.
---@field lowering? fun(c: perfsweep.Case): string? A compilation_info attribute; nil for IREE's own choice.
---@field source? fun(c: perfsweep.Case): string, string[] MLIR with @main, and its inputs' shapes. For gemm, optional.
---@field toolchain? string[] The compiler's files. With them, builds are cached.
---@field repeats? integer

---@param options? perfsweep.IreeOptions
---@return perfsweep.Backend
return function(options)
  local place = mistake.here()
  options = options or {}
  check.options(place, "the options of iree", options, {
    path = "string",
    lowering = "function",
    source = "function",
    toolchain = "table",
    repeats = "number",
  })
  local compiler = tools.finder("iree-compile", options.path, place)
  local benchmark = tools.finder("iree-benchmark-module", options.path, place)
  local source = options.source
    or function(c)
      return gemm_source(c, options.lowering and options.lowering(c))
    end
  local adapted = command_backend.new({
    build = compile_backend.new({
      files = function(c)
        return { ["main.mlir"] = (source(c)) }
      end,
      command = function()
        return {
          compiler(),
          "{scratch}/main.mlir",
          "-o",
          "{output}",
          table.unpack(target_flags()),
        }
      end,
      toolchain = options.toolchain,
    }),
    command = function(c)
      local device = native.device
      local command = {
        benchmark(),
        "--module={code}",
        "--function=main",
        "--device_allocator=caching",
        "--device="
          .. (
            device.gpu and (device.chip:find("^gfx") and "hip" or "cuda") .. "://{device}"
            or "local-sync"
          ),
        "--batch_size=" .. (device.gpu and GPU_DISPATCHES or 1),
        "--benchmark_format=json",
        "--benchmark_min_time=0.05s",
      }
      for _, shape in ipairs(select(2, source(c))) do
        command[#command + 1] = ("--input=%s=1"):format(shape)
      end
      return command
    end,
    parse = read,
    repeats = options.repeats,
  })
  adapted.name = "IREE"
  adapted.check = function(suite)
    if not options.source then
      backend.need_op(suite, { gemm = true }, "iree with no 'source'")
    end
  end
  adapted.skip = function(c)
    local is_beyond = not options.source
      and (c.alpha ~= 1 or c.beta ~= 0 or c.dtype == "tf32" or c.dtype == "fp8")
    return is_beyond and "the built-in GEMM has no alpha, beta, tf32 or fp8" or nil
  end
  return adapted
end
