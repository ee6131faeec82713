-- Two problems, of which the faults hit one. setting.lua says how it is built, and data.txt how much
-- work a launch does.
local ps = require("perfsweep")
local setting = require("setting")

local home = ps.folder .. "/" .. ps.param("install", ".")
local source = home .. "/planted.c"
local steps, hit_factor = assert(io.open(home .. "/data.txt")):read("n", "n")

-- Under --across, only the second variant has the fault.
local function arguments_of(c)
  local is_hit = c.n == setting.hit and (not setting.across or c.variant == 2)
  return c.n, math.floor(steps * (is_hit and hit_factor or 1)), is_hit and 1 or 0
end

local include = "-I" .. setting.include
local link = { "-L" .. home, "-Wl,-rpath," .. home, "-lplanted" }
local compiler = ps.device.gpu and { "nvcc", "-cubin", "-arch=" .. ps.device.arch, "-x", "cu" }
  or { "cc", "-O2", "-shared", "-fPIC" }
table.move({ include, source, "-o", "{output}" }, 1, 4, #compiler + 1, compiler)
local BACKENDS = {
  source = ps.backend.source({ file = source, entry = "planted" }),
  -- Its call of the runtime gives it a process of its own.
  openmp = ps.backend.source({
    file = source,
    entry = "planted",
    flags = { "-fopenmp", "-Wl,-u,omp_get_max_threads" },
  }),
  linked = ps.backend.source({ file = "caller.c", entry = "caller", flags = link }),
  compile = ps.backend.compile({
    command = compiler,
    entry = "planted",
    toolchain = {},
  }),
  library = ps.backend.library({ file = "wrapper.c", flags = link }),
  command = ps.backend.command({
    command = function(c)
      return { home .. "/tool", arguments_of(c) }
    end,
    parse = function(output)
      return tonumber(output)
    end,
  }),
}
local PREPARE = {
  library = { "cc", "-O2", "-shared", "-fPIC", include, source, "-o", home .. "/libplanted.so" },
  command = { "cc", "-O2", include, "tool.c", source, "-o", home .. "/tool" },
}
PREPARE.linked = PREPARE.library

return ps.suite({
  name = "planted",
  backend = BACKENDS[setting.backend],
  prepare = PREPARE[setting.backend],
  reference = setting.has_reference and { file = source, entry = "reference" } or nil,
  shapes = { { n = { 300, 1000 } } },
  configs = { variant = setting.variants },
  kernel = function(c)
    local n, own_steps, is_hit = arguments_of(c)
    local x, y, memory = ps.input("f32", n), ps.output("f32", n), ps.workspace("u32", 1)
    -- Variants of a library are told apart by their arguments, so that they can be paired.
    local is_prepared = PREPARE[setting.backend]
    return {
      defines = not is_prepared and { VARIANT = c.variant } or nil,
      args = { x, y, memory, ps.i32(n), ps.i32(own_steps), ps.i32(is_hit) },
      grid = 1,
      block = 256,
    }
  end,
})
