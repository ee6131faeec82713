-- hipblaslt-bench and rocblas-bench, through the `command` backend. They are column-major, so they
-- get C' = B' A': m and n change places, and so do A and B.
local backend = require("perfsweep.backends.backend")
local check = require("perfsweep.base.check")
local command_backend = require("perfsweep.backends.command")
local common = require("perfsweep.ops.common")
local mistake = require("perfsweep.base.mistake")
local printed_table = require("perfsweep.adapters.printed_table")
local tools = require("perfsweep.adapters.tools")

local bench = {}

local TYPE_NAMES = { tf32 = "f32_r", fp8 = "f8_r" }

---@param c perfsweep.Case
---@param trans string The start of the two transpose flags.
---@return perfsweep.Words
local function problem_flags(c, trans)
  local input, out = TYPE_NAMES[c.dtype] or (c.dtype .. "_r"), common.output_of(c) .. "_r"
  local first, second = c.layout:sub(2, 2), c.layout:sub(1, 1)
  return {
    "-m",
    c.n,
    "-n",
    c.m,
    "-k",
    c.k,
    trans .. "A",
    first,
    trans .. "B",
    second,
    "--lda",
    first == "T" and c.k or c.n,
    "--ldb",
    second == "T" and c.m or c.k,
    "--ldc",
    c.n,
    "--ldd",
    c.n,
    "--stride_a",
    c.n * c.k,
    "--stride_b",
    c.k * c.m,
    "--stride_c",
    c.m * c.n,
    "--stride_d",
    c.m * c.n,
    "--batch_count",
    c.g,
    "--alpha",
    c.alpha,
    "--beta",
    c.beta,
    "--a_type",
    input,
    "--b_type",
    input,
    "--c_type",
    out,
    "--d_type",
    out,
    "--device",
    "{device}",
  }
end

---@param output string
---@return perfsweep.Reading?
local function read(output)
  if output:find("NO solution found") then
    return { status = "inapplicable", note = "the library has no solution for it" }
  end
  -- With several candidates, the winner is printed last.
  local row, name = printed_table.last_row(output, "us"), nil
  for found in output:gmatch("%-%-kernel name:%s*(%S+)") do
    name = found
  end
  for found in (name and "" or output):gmatch("Running kernel:%s*(%S+)") do
    name = found
  end
  local microseconds = row and tonumber(row.us)
  return microseconds and { time_ns = 1000 * microseconds, kernel = name }
end

---@param program string
---@param options? {path?: string, iterations?: integer, repeats?: integer}
---@param flags fun(c: perfsweep.Case): perfsweep.Words
---@param environment? string[]
---@return perfsweep.Backend
local function adapter(program, options, flags, environment)
  local place = mistake.here()
  options = options or {}
  check.options(
    place,
    "the options of " .. program,
    options,
    { path = "string", iterations = "number", repeats = "number" }
  )
  local iterations = check.integer(
    mistake.at(place, "iterations"),
    "'iterations'",
    options.iterations or 100,
    1,
    1 << 30
  )
  local path = tools.finder(program, options.path, place)
  local adapted = command_backend.new({
    command = function(c)
      return { path(), "-i", iterations, "-j", iterations // 5 + 1, table.unpack(flags(c)) }
    end,
    environment = environment,
    parse = read,
    repeats = options.repeats,
  })
  adapted.name, adapted.toolchain = program, tools.toolchain(program, options.path)
  adapted.check = function(suite)
    backend.need_op(suite, { gemm = true }, program)
  end
  return adapted
end

---@param c perfsweep.Case
---@return string
local function compute_type(c)
  return common.sum_type(c.dtype) .. "_r"
end

---@param options? {path?: string, iterations?: integer, repeats?: integer}
---@return perfsweep.Backend
function bench.hipblaslt(options)
  return adapter("hipblaslt-bench", options, function(c)
    return {
      "--print_kernel_info",
      "--use_gpu_timer",
      "--compute_type",
      c.dtype == "tf32" and "xf32_r" or compute_type(c),
      table.unpack(problem_flags(c, "--trans")),
    }
  end)
end

---@param options? {path?: string, iterations?: integer, repeats?: integer}
---@return perfsweep.Backend
function bench.rocblas(options)
  -- That bit of TENSILE_DB makes the library print the name of each kernel that it picks.
  return adapter("rocblas-bench", options, function(c)
    local flags = {
      "-f",
      "gemm_strided_batched_ex",
      "--compute_type",
      compute_type(c),
      table.unpack(problem_flags(c, "--transpose")),
    }
    return c.dtype == "tf32" and { "--math_mode", 1, table.unpack(flags) } or flags
  end, { "TENSILE_DB=0x8000" })
end

return bench
