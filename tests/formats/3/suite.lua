-- A kernel in a shared library, which is built at the optimisation level of --set level.
local ps = require("perfsweep")

local level = ps.param("level", "O3")
local folder = ps.folder .. "/" .. level

return ps.suite({
  name = "twice",
  prepare = {
    { "mkdir", "-p", level },
    { "cc", "-" .. level, "-s", "-shared", "-fPIC", "twice.c", "-o", level .. "/libtwice.so" },
  },
  backend = ps.backend.source({
    file = "call.c",
    entry = "call",
    flags = { "-L" .. folder, "-Wl,-rpath," .. folder, "-ltwice" },
  }),
  shapes = { { n = 64 } },
  kernel = function(c)
    local count = 256 * c.n
    return { args = { ps.input("f32", count), ps.output("f32", count), ps.i32(count) } }
  end,
})
