local ps = require("perfsweep")

return ps.suite({
  name = "twice",
  backend = ps.backend.compile({
    command = { "cc", "-shared", "-fPIC", "-nostdlib", "twice.c", "-o", "{output}" },
    entry = "twice",
  }),
  shapes = { { n = 4096 } },
  cache = "warm",
  kernel = function(c)
    return {
      flags = { ps.param("level", "-O1"), "-s", "-Wl,-z,noseparate-code,-z,norelro" },
      args = { ps.input("f32", c.n), ps.output("f32", c.n), ps.i32(c.n) },
    }
  end,
})
