-- GEMM through hipblaslt-bench, or through rocblas-bench with --set tool=rocblas.
local ps = require("perfsweep")

local tool = ps.param("tool", "hipblaslt")

return ps.suite({
  name = tool,
  op = ps.op.gemm,
  backend = ps.backend[tool .. "_bench"]({ path = ps.path_param("path") }),
  shapes = { { m = 2048, n = 2048, k = 8192 }, { m = 4096, n = 1024, k = 4096 } },
  axes = { dtype = { "f16", "bf16", "tf32" }, layout = { quick = "NT", full = { "NN", "NT" } } },
})
